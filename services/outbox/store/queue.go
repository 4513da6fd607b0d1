package store

import (
	"context"
	"slices"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
)

const (
	queued      = pb.MessageState_MESSAGE_STATE_QUEUED
	dispatching = pb.MessageState_MESSAGE_STATE_DISPATCHING
	failed      = pb.MessageState_MESSAGE_STATE_FAILED
	uncertain   = pb.MessageState_MESSAGE_STATE_UNCERTAIN
	delivered   = pb.MessageState_MESSAGE_STATE_DELIVERED
	cancelled   = pb.MessageState_MESSAGE_STATE_CANCELLED

	selectMessages = `SELECT id, text, state, reason, run_id, send_mode, speed_mode, replaces, created_at, attachments FROM messages `
)

// Undelivered returns a session's queue, in order.
func (s *Store) Undelivered(ctx context.Context, sessionID string) ([]*pb.Message, error) {
	return read(ctx, s, func(tx *sqlite.Tx) ([]*pb.Message, error) { return undelivered(tx, sessionID) })
}

// Progress returns a message, and what holds it up.
func (s *Store) Progress(ctx context.Context, sessionID, messageID string) (*pb.TrackMessageResponse, error) {
	return read(ctx, s, func(tx *sqlite.Tx) (*pb.TrackMessageResponse, error) {
		message, err := storedMessage(tx, sessionID, messageID)
		if err != nil {
			return nil, err
		}
		session, err := storedSession(tx, sessionID)
		return &pb.TrackMessageResponse{Message: message, HoldReason: session.GetHoldReason()}, err
	})
}

// EditMessage replaces the text of a message that has not left.
func (s *Store) EditMessage(ctx context.Context, request *pb.EditMessageRequest) (*pb.EditMessageResponse, error) {
	return writeOnce(ctx, s, request, func(c *change) (*pb.EditMessageResponse, error) {
		message, err := storedMessage(c.Tx, request.GetAppSessionId(), request.GetMessageId())
		if err != nil {
			return nil, err
		}
		if err := requireWaiting(message); err != nil {
			return nil, err
		}
		if err := requireContent(request.GetText(), len(message.GetAttachments())); err != nil {
			return nil, err
		}
		message.Text = request.GetText()
		c.touched[request.GetAppSessionId()] = true
		if err := c.Exec(`UPDATE messages SET text = ? WHERE id = ?`, message.GetText(), message.GetId()); err != nil {
			return nil, err
		}
		return &pb.EditMessageResponse{Message: message}, checkQueueSize(c.Tx, request.GetAppSessionId())
	})
}

// CancelMessage takes a message that has not left out of the queue.
func (s *Store) CancelMessage(ctx context.Context, sessionID, messageID string) error {
	return s.write(ctx, func(c *change) error {
		message, err := storedMessage(c.Tx, sessionID, messageID)
		if err != nil || message.GetState() == cancelled {
			return err
		}
		if err := requireWaiting(message); err != nil {
			return err
		}
		if err := c.setMessage(sessionID, messageID, cancelled, ""); err != nil {
			return err
		}
		return c.releaseIfEmpty(sessionID)
	})
}

func requireWaiting(message *pb.Message) error {
	if !slices.Contains([]pb.MessageState{queued, failed, uncertain}, message.GetState()) {
		return fault.Conflict.Because(reason.MessageNotWaiting, "Message %s has already been sent or cancelled.", message.GetId())
	}
	return nil
}

func (c *change) setMessage(sessionID, messageID string, state pb.MessageState, reason string) error {
	c.touched[sessionID] = true
	return c.Exec(`UPDATE messages SET state = ?, reason = ?, turn = NULL WHERE id = ?`, state, reason, messageID)
}

// checkQueueSize keeps a queue within what one response can list.
func checkQueueSize(tx *sqlite.Tx, sessionID string) error {
	const maxMessages, maxBytes = 10_000, 24 << 20
	var messages, bytes int
	err := tx.QueryRow(`SELECT count(*), coalesce(sum(octet_length(text) + coalesce(length(attachments), 0)), 0) FROM messages WHERE session_id = ? AND undelivered`,
		sessionID).Scan(&messages, &bytes)
	if messages > maxMessages || bytes > maxBytes {
		return fault.Rejected.Because(reason.QueueFull, "A queue holds at most %d messages, of %d MiB in all. Cancel some, or let them run.", maxMessages, maxBytes>>20)
	}
	return err
}

func countUndelivered(tx *sqlite.Tx, sessionID string) (int32, error) {
	return sqlite.Value[int32](tx.QueryRow(`SELECT count(*) FROM messages WHERE session_id = ? AND undelivered`, sessionID))
}

func undelivered(tx *sqlite.Tx, sessionID string) ([]*pb.Message, error) {
	if _, err := storedSession(tx, sessionID); err != nil {
		return nil, err
	}
	return sqlite.All(tx, scanMessage, selectMessages+`WHERE session_id = ? AND undelivered ORDER BY position`, sessionID)
}

func storedMessage(tx *sqlite.Tx, sessionID, id string) (*pb.Message, error) {
	// A deleted session's messages outlast it for a moment.
	message, err := scanMessage(tx.QueryRow(selectMessages+`WHERE id = ? AND session_id = (SELECT id FROM sessions WHERE id = ?)`, id, sessionID))
	return message, orNotFound(err, reason.MessageNotFound, "message", id)
}

func scanMessage(row sqlite.Scanner) (*pb.Message, error) {
	m := new(pb.Message)
	var attached *pb.AttachmentList
	err := row.Scan(&m.Id, &m.Text, &m.State, &m.Reason, &m.RunId, &m.SendMode, &m.SpeedMode, &m.ReplaceMessageId,
		sqlite.Time(&m.CreatedAt), sqlite.Proto(&attached))
	m.Attachments = attached.GetAttachments()
	return m, err
}
