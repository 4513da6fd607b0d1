package history

import (
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/outbox/queue"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
)

// HandOver holds an idle session's queue while a terminal has its conversation. It
// returns the session as it was before.
func HandOver(tx *store.Tx, sessionID string) (*pb.Session, error) {
	before, err := session.Live(tx, sessionID)
	switch {
	case err != nil:
		return nil, err
	case before.Working():
		return nil, fault.Conflict.Because(reason.SessionBusy, "The agent is still at work in this session. Wait for it, or stop it.")
	case !before.HasHistory:
		return nil, fault.Rejected.Because(reason.NoConversation, "The agent has no conversation for this session yet. Send a message first.")
	}
	if err := requireSync(tx, sessionID); err != nil {
		return nil, err
	}
	return before.Session, queue.AddHold(tx, sessionID, queue.Hold{
		Kind: pb.HoldKind_HOLD_KIND_IN_TERMINAL, Reason: "The conversation is in use elsewhere: it has been handed to a terminal.",
	})
}

// TakeBack ends a hand-over, if there is one.
func TakeBack(tx *store.Tx, sessionID string) error {
	current, err := session.Get(tx, sessionID)
	if err != nil || !current.GetHandedOver() {
		return err
	}
	if err := queue.SetHold(tx, sessionID, queue.Hold{}); err != nil {
		return err
	}
	return queue.AddHold(tx, sessionID, queue.Hold{
		Kind: pb.HoldKind_HOLD_KIND_BACK_FROM_TERMINAL, Reason: "The conversation was in a terminal while these messages waited.",
	})
}

// requireSync has a session's next run wait for a sync.
func requireSync(tx *store.Tx, sessionID string) error {
	return session.Update(tx, sessionID, func(r *session.Record) { r.NeedsSync = true })
}
