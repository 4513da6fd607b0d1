package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/google/uuid"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
)

// selectReady finds the head of each queue that is neither held nor behind a run.
const selectReady = `
	SELECT m.session_id, s.directory, m.id, m.request_id, min(m.position)
	FROM messages m CROSS JOIN sessions s ON s.id = m.session_id
	WHERE m.undelivered AND s.hold_reason = ''
	  AND NOT EXISTS (SELECT 1 FROM runs r WHERE r.session_id = s.id AND r.ended_at IS NULL)
	GROUP BY m.session_id `

// A Head is the first message of a queue, free to leave.
type Head struct{ SessionID, Directory, MessageID, RequestID string }

func scanHead(row sqlite.Scanner) (h Head, err error) {
	err = row.Scan(&h.SessionID, &h.Directory, &h.MessageID, &h.RequestID, new(int64))
	return h, err
}

// Ready returns the messages that can be dispatched now.
func (s *Store) Ready(ctx context.Context) ([]Head, error) {
	return read(ctx, s, func(tx *sqlite.Tx) ([]Head, error) { return sqlite.All(tx, scanHead, selectReady) })
}

// writeIfReady runs body unless the message has changed places since Ready.
func (s *Store) writeIfReady(ctx context.Context, head Head, body func(*change) error) error {
	return s.write(ctx, func(c *change) error {
		now, err := scanHead(c.QueryRow(selectReady+`HAVING m.session_id = ?`, head.SessionID))
		switch {
		case errors.Is(err, sql.ErrNoRows), err == nil && now != head:
			return nil
		case err != nil:
			return err
		}
		return body(c)
	})
}

// Dispatch records that a message is leaving and opens its run. It returns the
// turn to hand over, or nil if the message is no longer ready.
func (s *Store) Dispatch(ctx context.Context, head Head, workspace *pb.Workspace) (turn *pb.Turn, err error) {
	err = s.writeIfReady(ctx, head, func(c *change) error {
		t := &pb.Turn{
			SessionId: head.SessionID, MessageId: head.MessageID, RequestId: head.RequestID,
			RunId: uuid.NewString(), Seat: &pb.Seat{Workspace: workspace},
		}
		err := c.QueryRow(`
			SELECT agent, agent_thread_id, has_history, permission_mode, model, reasoning_effort, allowed_rules
			FROM sessions WHERE id = ?`, head.SessionID).
			Scan(&t.Seat.Agent, &t.AgentThreadId, &t.HasHistory, &t.PermissionMode, &t.Model, &t.ReasoningEffort, sqlite.List(&t.AllowedRules))
		if err != nil {
			return err
		}
		var attached *pb.AttachmentList
		err = c.QueryRow(`UPDATE messages SET state = ?, run_id = ?, attempts = attempts + 1 WHERE id = ? RETURNING text, speed_mode, attachments`,
			dispatching, t.GetRunId(), head.MessageID).Scan(&t.Text, &t.SpeedMode, sqlite.Proto(&attached))
		if err != nil {
			return err
		}
		turn, t.Attachments = t, attached.GetAttachments()
		return c.openRun(head.SessionID, t.GetRunId(), t)
	})
	return turn, err
}

// Refuse keeps a ready message from leaving, and holds its queue.
func (s *Store) Refuse(ctx context.Context, head Head, reason string) error {
	return s.writeIfReady(ctx, head, func(c *change) error {
		if err := c.setMessage(head.SessionID, head.MessageID, failed, reason); err != nil {
			return err
		}
		return c.holdQueue(head.SessionID, reason)
	})
}

// InFlight returns the turns whose messages are not known to have arrived.
func (s *Store) InFlight(ctx context.Context) ([]*pb.Turn, error) {
	return read(ctx, s, func(tx *sqlite.Tx) ([]*pb.Turn, error) {
		return sqlite.All(tx, func(row sqlite.Scanner) (turn *pb.Turn, err error) {
			var threadID string
			if err := row.Scan(sqlite.Proto(&turn), &threadID); err != nil {
				return nil, err
			}
			turn.AgentThreadId = threadID // It may have been bound since.
			return turn, nil
		}, `SELECT r.turn, s.agent_thread_id FROM runs r JOIN sessions s ON s.id = r.session_id
		    WHERE r.ended_at IS NULL AND r.turn IS NOT NULL`)
	})
}
