package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/google/uuid"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
)

// selectReady finds the message that may leave each queue that is not held. With no
// run, that is the first, once none is on its way. During a run it is the first
// steer, once the run's own message has arrived.
var selectReady = fmt.Sprintf(`
	SELECT m.session_id, s.directory, s.subfolder, s.needs_sync, m.id, m.request_id, coalesce(r.id, ''), min(m.position)
	FROM messages m INDEXED BY messages_undelivered CROSS JOIN sessions s ON s.id = m.session_id
	LEFT JOIN runs r ON r.id = (SELECT id FROM runs WHERE session_id = s.id AND ended_at IS NULL ORDER BY started_at LIMIT 1)
	WHERE m.undelivered AND m.turn IS NULL AND s.hold_reason = '' AND (r.id IS NULL OR m.send_mode = %[1]d)
	  AND NOT EXISTS (
		SELECT 1 FROM messages other WHERE other.session_id = s.id AND other.undelivered AND other.turn IS NOT NULL
		AND (r.id IS NULL OR other.send_mode != %[1]d))
	GROUP BY m.session_id `, pb.SendMode_SEND_MODE_STEER)

// A Head is a message that is free to leave.
type Head struct {
	SessionID, Directory, Subfolder, MessageID, RequestID string
	// Joins is the run that it steers, if any.
	Joins string
	// NeedsSync is set if a terminal may have added to the conversation.
	NeedsSync bool
}

func scanHead(row sqlite.Scanner) (h Head, err error) {
	err = row.Scan(&h.SessionID, &h.Directory, &h.Subfolder, &h.NeedsSync, &h.MessageID, &h.RequestID, &h.Joins, new(int64))
	return h, err
}

// Ready returns the messages that can be dispatched now.
func (s *Store) Ready(ctx context.Context) ([]Head, error) {
	heads, err := sqlite.Select(ctx, s.db, scanHead, selectReady)
	return slices.DeleteFunc(heads, s.paused), err
}

// Pause keeps messages from starting runs until the context ends. Once it returns,
// every run that one has started can be read.
func (s *Store) Pause(ctx context.Context) error {
	s.pauses.Add(1)
	context.AfterFunc(ctx, func() {
		s.pauses.Add(-1)
		s.queues.Notify()
	})
	// There is one writer, so this waits for a dispatch that is under way.
	return s.write(ctx, func(*change) error { return nil })
}

func (s *Store) paused(head Head) bool { return head.Joins == "" && s.pauses.Load() > 0 }

// writeIfReady runs body unless anything about the head has changed since Ready.
// So no run starts in a worktree that a scan has moved its session out of.
func (s *Store) writeIfReady(ctx context.Context, head Head, body func(*change) error) error {
	return s.write(ctx, func(c *change) error {
		now, err := sqlite.All(c.Tx, scanHead, selectReady+`HAVING m.session_id = ?`, head.SessionID)
		if err != nil || len(now) == 0 || now[0] != head || s.paused(head) {
			return err
		}
		return body(c)
	})
}

// Dispatch records that a message is leaving, and opens its run unless it joins one.
// It returns the turn to hand over, or nil if there is none after all.
func (s *Store) Dispatch(ctx context.Context, head Head, workspace *pb.Workspace) (turn *pb.RunSpec, err error) {
	err = s.writeIfReady(ctx, head, func(c *change) error {
		t, err := c.turnFor(head, workspace)
		if fault.Is(err, fault.Rejected) {
			return c.refuse(head, fault.From(err).Message)
		} else if err != nil {
			return err
		}
		turn, c.touched[head.SessionID] = t, true
		mode := pb.SendMode_SEND_MODE_QUEUE
		if t.GetSteer() {
			mode = pb.SendMode_SEND_MODE_STEER
		}
		err = c.Exec(`UPDATE messages SET state = ?, send_mode = ?, run_id = ?, turn = ?, attempts = attempts + 1 WHERE id = ?`,
			dispatching, mode, t.GetRunId(), sqlite.Proto(&t), head.MessageID)
		if err != nil || t.GetSteer() {
			return err
		}
		if err := c.updateSession(head.SessionID, `needs_sync = 0, working_mode = permission_mode, limited_model = model`); err != nil {
			return err
		}
		return c.openRun(run{head.SessionID, t.GetRunId()}, head.MessageID)
	})
	return turn, err
}

func (c *change) turnFor(head Head, workspace *pb.Workspace) (*pb.RunSpec, error) {
	message, err := storedMessage(c.Tx, head.SessionID, head.MessageID)
	if err != nil {
		return nil, err
	}
	t := &pb.RunSpec{
		SessionId: head.SessionID, MessageId: head.MessageID, RequestId: head.RequestID, RunId: head.Joins, Steer: head.Joins != "",
		Text: message.GetText(), Attachments: message.GetAttachments(), SpeedMode: message.GetSpeedMode(),
		ReplaceMessageId: message.GetReplaceMessageId(),
	}
	if !t.GetSteer() {
		t.RunId = uuid.NewString()
	}
	// An earlier message may have replaced it too, or cleared the conversation.
	if err := checkReplaceable(c.Tx, head.SessionID, t.GetReplaceMessageId()); err != nil {
		return nil, err
	}
	var agent pb.Agent
	var profileName string
	err = c.QueryRow(`
		SELECT agent, profile, agent_thread_id, has_history, permission_mode, model, reasoning_effort, allowed_rules
		FROM sessions WHERE id = ?`, head.SessionID).
		Scan(&agent, &profileName, &t.AgentThreadId, &t.HasHistory, &t.PermissionMode, &t.Model, &t.ReasoningEffort, sqlite.List(&t.AllowedRules))
	if err != nil {
		return nil, err
	}
	profile, err := storedProfile(c.Tx, agent, profileName)
	if err != nil {
		return nil, err
	}
	t.Target = Target(profile, workspace)
	t.ProfileDirectories, err = sqlite.All(c.Tx, sqlite.Value[string], `SELECT directory FROM profiles ORDER BY directory`)
	if err != nil {
		return nil, err
	}
	return t, c.addRecap(t)
}

// Refuse keeps a ready message from leaving.
func (s *Store) Refuse(ctx context.Context, head Head, reason string) error {
	return s.writeIfReady(ctx, head, func(c *change) error { return c.refuse(head, reason) })
}

func (c *change) refuse(head Head, reason string) error {
	if head.Joins != "" {
		return c.requeue(head.SessionID, head.MessageID)
	}
	if err := c.setMessage(head.SessionID, head.MessageID, failed, reason); err != nil {
		return err
	}
	return c.holdQueue(head.SessionID, reason)
}
