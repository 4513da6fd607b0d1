package store

import (
	"cmp"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
)

// limitHolds reports whether a session's next message is sure to meet a usage limit.
// Some limits are for one model, so one says nothing of another model or session.
func limitHolds(tx *sqlite.Tx, session *pb.Session) (bool, error) {
	if !session.GetLastRunEnd().GetResetsAt().AsTime().After(time.Now()) {
		return false, nil
	}
	return sqlite.Value[bool](tx.QueryRow(`SELECT limited_model IS model FROM sessions WHERE id = ?`, session.GetId()))
}

// waitOutLimit keeps a message that has just been queued from being spent against a
// usage limit. It leaves alone a queue that is held or moving.
func (c *change) waitOutLimit(sessionID string) error {
	session, err := storedSession(c.Tx, sessionID)
	if err != nil || session.GetQueueHeld() {
		return err
	}
	if holds, err := limitHolds(c.Tx, session); err != nil || !holds {
		return err
	}
	if err := fillActivity(c.Tx, session); err != nil {
		return err
	}
	if session.GetActiveRun() != nil || session.GetQueuedCount() > 1 {
		return nil
	}
	return c.holdUntilReset(sessionID)
}

// holdUntilReset has a queue release itself when the limit that ended the last run
// resets.
func (c *change) holdUntilReset(sessionID string) error {
	session, err := storedSession(c.Tx, sessionID)
	if err != nil {
		return err
	}
	end := session.GetLastRunEnd()
	if end.GetResetsAt() == nil {
		return fault.Rejected.Because(reason.NoResetTime, "The last run did not end at a usage limit with a known reset time.")
	}
	c.wakesDrain = true
	return c.updateSession(sessionID, `hold_reason = ?, resumes_at = ?`,
		cmp.Or(session.GetHoldReason(), end.GetMessage(), "The usage limit has been reached."), sqlite.Time(&end.ResetsAt))
}
