package store

import (
	"context"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
)

// released are the assignments that end a hold.
const released = `hold_reason = '', hold_lasts = 0, resumes_at = NULL, handed_over = 0`

// ResumeQueue releases a held queue, now or when the usage limit resets.
func (s *Store) ResumeQueue(ctx context.Context, request *pb.ResumeQueueRequest) (*pb.ResumeQueueResponse, error) {
	return writeOnce(ctx, s, request, func(c *change) (*pb.ResumeQueueResponse, error) {
		sessionID := request.GetAppSessionId()
		if err := c.retryMessages(sessionID, request.GetResendUncertain()); err != nil {
			return nil, err
		}
		if request.GetAtReset() {
			return new(pb.ResumeQueueResponse), c.holdUntilReset(sessionID)
		}
		return new(pb.ResumeQueueResponse), c.releaseNow(sessionID)
	})
}

// retryMessages queues a session's failed and uncertain messages again.
func (c *change) retryMessages(sessionID string, resendUncertain bool) error {
	messages, err := undelivered(c.Tx, sessionID)
	if err != nil {
		return err
	}
	for _, message := range messages {
		if message.GetState() == uncertain && !resendUncertain {
			return fault.Rejected.Because(reason.DeliveryUncertain,
				"Message %s may already have reached the agent. Cancel it, or resume and ask to resend it.", message.GetId())
		}
	}
	return c.Exec(`UPDATE messages SET state = ?, reason = '', attempts = 0 WHERE session_id = ? AND undelivered AND state != ?`,
		queued, sessionID, dispatching)
}

// releaseNow is the user's word that messages may leave, even against a usage limit.
func (c *change) releaseNow(sessionID string) error {
	c.wakesDrain = true
	return c.updateSession(sessionID, released+`, limited_model = NULL`)
}

// releaseIfEmpty ends a hold that has no message left to keep back.
func (c *change) releaseIfEmpty(sessionID string) error {
	if waiting, err := countUndelivered(c.Tx, sessionID); err != nil || waiting > 0 {
		return err
	}
	if lasts, err := holdLasts(c.Tx, sessionID); err != nil || lasts {
		return err
	}
	return c.updateSession(sessionID, released)
}

// holdLasts reports whether a session is held for its own state, such as a terminal
// that has it or a new folder, and not for the messages that wait.
func holdLasts(tx *sqlite.Tx, sessionID string) (bool, error) {
	return sqlite.Value[bool](tx.QueryRow(`SELECT hold_reason != '' AND (hold_lasts OR handed_over) FROM sessions WHERE id = ?`, sessionID))
}

// ResumeDue releases the queues whose time has come. It returns the earliest time
// that it knew of, or the zero time if there was none.
func (s *Store) ResumeDue(ctx context.Context) (time.Time, error) {
	earliest, err := sqlite.Value[*int64](s.db.QueryRow(ctx, `SELECT min(resumes_at) FROM sessions WHERE resumes_at IS NOT NULL`))
	if err != nil || earliest == nil {
		return time.Time{}, err
	}
	if now := sqlite.Now(); *earliest <= now {
		err = s.write(ctx, func(c *change) error {
			due, err := sqlite.All(c.Tx, sqlite.Value[string], `UPDATE sessions SET `+released+` WHERE resumes_at <= ? RETURNING id`, now)
			for _, id := range due {
				c.touched[id] = true
			}
			return err
		})
	}
	return time.UnixMicro(*earliest), err
}

// holdQueue holds whatever waits, since it may assume work that did not finish.
func (c *change) holdQueue(sessionID, reason string) error {
	if waiting, err := countUndelivered(c.Tx, sessionID); err != nil || waiting == 0 {
		return err
	}
	return c.updateSession(sessionID, `hold_reason = ?, resumes_at = NULL`, reason)
}

// hold holds later messages too, until the user resumes.
func (c *change) hold(sessionID, reason string) error {
	return c.updateSession(sessionID, `hold_reason = ?, hold_lasts = 1, resumes_at = NULL`, reason)
}
