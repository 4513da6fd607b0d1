package store

import (
	"context"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
)

// HandOver holds an idle session's queue while a terminal has its conversation. It
// returns the session as it was before.
func (s *Store) HandOver(ctx context.Context, sessionID string) (before *pb.Session, err error) {
	err = s.write(ctx, func(c *change) error {
		if before, err = liveSession(c.Tx, sessionID); err != nil {
			return err
		}
		if working(before) {
			return fault.Conflict.Because(reason.SessionBusy, "The agent is still at work in this session. Wait for it, or stop it.")
		}
		if begun, err := sqlite.Value[bool](c.QueryRow(`SELECT has_history FROM sessions WHERE id = ?`, sessionID)); err != nil {
			return err
		} else if !begun {
			return fault.Rejected.Because(reason.NoConversation, "The agent has no conversation for this session yet. Send a message first.")
		}
		return c.updateSession(sessionID, `hold_reason = ?, resumes_at = NULL, handed_over = 1, needs_sync = 1`,
			"The conversation is in use elsewhere: it has been handed to a terminal.")
	})
	return before, err
}

// UndoHandOver puts back the hold that a session had, or that it had none.
func (s *Store) UndoHandOver(ctx context.Context, before *pb.Session) error {
	return s.write(ctx, func(c *change) error {
		c.wakesDrain = true
		return c.updateSession(before.GetId(), `hold_reason = ?, resumes_at = ?, handed_over = ?`,
			before.GetHoldReason(), sqlite.Time(&before.ResumesAt), before.GetHandedOver())
	})
}

// TakeBack ends a hand-over, if there is one.
func (s *Store) TakeBack(ctx context.Context, sessionID string) error {
	return s.write(ctx, func(c *change) error {
		session, err := storedSession(c.Tx, sessionID)
		if err != nil || !session.GetHandedOver() {
			return err
		}
		if err := c.updateSession(sessionID, released); err != nil {
			return err
		}
		return c.holdQueue(sessionID, "The conversation was in a terminal while these messages waited.")
	})
}
