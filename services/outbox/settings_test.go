package outbox_test

import (
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/test/expect"
)

func TestASessionTakesOnlyItsAgentsModes(t *testing.T) {
	f, lacking := newFixture(t), pb.PermissionMode(99)
	update := &pb.UpdateSessionRequest{AppSessionId: f.session, PermissionMode: &lacking}
	expect.Equal(t, "an update", expect.Reason(change(f, update, session.Configure)), "CAPABILITY_MISSING")
	r, err := store.Read(t.Context(), f.DB, func(tx *store.Tx) (*session.Record, error) {
		return session.New(tx, &pb.CreateSessionRequest{Agent: pb.Agent_AGENT_CODEX, PermissionMode: lacking}, nil)
	})
	expect.Equal(t, "a new session", expect.Reason(r, err), "CAPABILITY_MISSING")
}
