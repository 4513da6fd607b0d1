package admission_test

import (
	"context"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/gateway/admission"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/test/expect"
)

func (f *fixture) erase(sessionID string) {
	_, err := admission.NewController(f.services, f.db, nil).EraseClaims(f.t.Context(), &pb.EraseClaimsRequest{SessionIds: []string{sessionID}})
	expect.NoError(f.t, err)
}

func TestARepeatAboutADeletedSessionRunsNothing(t *testing.T) {
	run(t, func(t *testing.T, f *fixture) {
		expect.Equal(t, "two sessions", []string{f.create("", "a", "a"), f.create("", "b", "b")}, []string{"1", "2"})
		f.erase("1")
		f.work = func(context.Context) error {
			f.erase("3") // While its call is under way.
			return nil
		}
		expect.Equal(t, "a third", f.create("", "c", "c"), "3")
		expect.Equal(t, "the repeats", []string{f.create("", "a", "a"), f.create("", "b", "b"), f.create("", "c", "c"), f.create("", "a", "other")},
			[]string{"SESSION_NOT_FOUND", "2", "SESSION_NOT_FOUND", "IDEMPOTENCY_KEY_REUSED"})
		expect.Equal(t, "calls", f.calls.Load(), 3)
	})
}

func TestErasesClaimsThatNameNoSession(t *testing.T) {
	run(t, func(t *testing.T, f *fixture) {
		for key, response := range map[string]proto.Message{
			"its session": &pb.ImportSessionResponse{Session: &pb.Session{Id: "doomed", Title: "words"}},
			"an edit":     &pb.EditMessageResponse{Message: &pb.Message{Id: "m", Text: "words", State: 1, CreatedAt: timestamppb.Now()}},
			"another's":   &pb.CreateSessionResponse{Session: &pb.Session{Id: "other", ProjectDirectory: "/project", CreatedAt: timestamppb.Now()}},
			"a receipt":   &pb.SubmitResponse{Receipt: &pb.Receipt{MessageId: "m"}},
		} {
			expect.NoError(t, f.db.Write(t.Context(), func(tx *sqlite.Tx) error {
				return tx.Exec(`INSERT INTO claims (device, key, digest, response, created_at) VALUES ('', ?, x'', ?, 0)`, key, sqlite.Proto(&response))
			}))
		}
		f.erase("doomed")
		claims, err := sqlite.Select(t.Context(), f.db, sqlite.Value[string],
			`SELECT key || iif(response IS NOT NULL, ' stays', iif(failure IS NULL, ' is open', ' is refused')) FROM claims ORDER BY key`)
		expect.NoError(t, err)
		expect.Equal(t, "the claims", claims, []string{"a receipt stays", "an edit is open", "another's stays", "its session is refused"})
	})
}
