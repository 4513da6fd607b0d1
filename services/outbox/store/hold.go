package store

import (
	"cmp"
	"context"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
)

// released are the assignments that end a hold.
const released = `hold_reason = '', resumes_at = NULL, handed_over = 0`

// ResumeQueue releases a held queue, now or when the usage limit resets.
func (s *Store) ResumeQueue(ctx context.Context, request *pb.ResumeQueueRequest) (*pb.ResumeQueueResponse, error) {
	return writeOnce(ctx, s, request, func(c *change) (*pb.ResumeQueueResponse, error) {
		sessionID := request.GetAppSessionId()
		messages, err := undelivered(c.Tx, sessionID)
		if err != nil {
			return nil, err
		}
		for _, message := range messages {
			if message.GetState() == uncertain && !request.GetResendUncertain() {
				return nil, fault.Rejected.Because("DELIVERY_UNCERTAIN",
					"Message %s may already have reached the agent. Cancel it, or resume and ask to resend it.", message.GetId())
			}
		}
		err = c.Exec(`UPDATE messages SET state = ?, reason = '', attempts = 0 WHERE session_id = ? AND undelivered AND state != ?`,
			queued, sessionID, dispatching)
		if err != nil {
			return nil, err
		}
		c.wakesDrain = true
		if request.GetAtReset() {
			return new(pb.ResumeQueueResponse), c.holdUntilReset(sessionID)
		}
		return new(pb.ResumeQueueResponse), c.updateSession(sessionID, released)
	})
}

func (c *change) holdUntilReset(sessionID string) error {
	session, err := storedSession(c.Tx, sessionID)
	if err != nil {
		return err
	}
	end := session.GetLastRunEnd()
	if end.GetResetsAt() == nil {
		return fault.Rejected.Because("NO_RESET_TIME", "The last run did not end at a usage limit with a known reset time.")
	}
	return c.updateSession(sessionID, `hold_reason = ?, resumes_at = ?`,
		cmp.Or(session.GetHoldReason(), end.GetMessage(), "The usage limit has been reached."), sqlite.Time(&end.ResetsAt))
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
	return c.hold(sessionID, reason)
}

// hold holds later messages too.
func (c *change) hold(sessionID, reason string) error {
	return c.updateSession(sessionID, `hold_reason = ?, resumes_at = NULL`, reason)
}
