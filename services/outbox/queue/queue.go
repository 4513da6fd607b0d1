// Package queue keeps the messages that have not reached the agent, and decides which
// leaves next.
//
// A message is queued, then dispatching, and then delivered, which puts it in the
// timeline. If it does not arrive it is failed or uncertain, and holds the queue until the
// user cancels it or has it queued again. One that a hook has blocked would only be blocked
// again, so it is set aside: others pass it, and nothing but an edit queues it again.
package queue

import (
	"cmp"
	"slices"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
)

const (
	queued      = pb.MessageState_MESSAGE_STATE_QUEUED
	dispatching = pb.MessageState_MESSAGE_STATE_DISPATCHING
	failed      = pb.MessageState_MESSAGE_STATE_FAILED
	uncertain   = pb.MessageState_MESSAGE_STATE_UNCERTAIN
	blocked     = pb.MessageState_MESSAGE_STATE_BLOCKED
	delivered   = pb.MessageState_MESSAGE_STATE_DELIVERED
	cancelled   = pb.MessageState_MESSAGE_STATE_CANCELLED

	selectMessages = `
		SELECT id, text, state, reason, run_id, send_mode, speed_mode, replaces, created_at, attachments,
		       coalesce((SELECT turn_id FROM runs WHERE runs.id = run_id), '')
		FROM messages `
)

func scan(row sqlite.Scanner) (*pb.Message, error) {
	m := new(pb.Message)
	var attached *pb.AttachmentList
	err := row.Scan(&m.Id, &m.Text, &m.State, &m.Reason, &m.RunId, &m.SendMode, &m.SpeedMode, &m.ReplaceMessageId,
		sqlite.Time(&m.CreatedAt), sqlite.Proto(&attached), &m.TurnId)
	m.Attachments = attached.GetAttachments()
	return m, err
}

// Get returns a message in any state.
func Get(tx *store.Tx, sessionID, id string) (*pb.Message, error) {
	// A deleted session's messages outlast it for a moment.
	message, err := scan(tx.QueryRow(selectMessages+`WHERE id = ? AND session_id = (SELECT id FROM sessions WHERE id = ?)`, id, sessionID))
	return message, store.OrNotFound(err, reason.MessageNotFound, "message", id)
}

// List returns a session's queue, in order.
func List(tx *store.Tx, sessionID string) ([]*pb.Message, error) {
	if _, err := session.Get(tx, sessionID); err != nil {
		return nil, err
	}
	return sqlite.All(tx.Tx, scan, selectMessages+`WHERE session_id = ? AND undelivered ORDER BY position`, sessionID)
}

// Edit replaces the text of a message that has not left.
func Edit(tx *store.Tx, request *pb.EditMessageRequest) (*pb.EditMessageResponse, error) {
	sessionID := request.GetAppSessionId()
	message, err := Get(tx, sessionID, request.GetMessageId())
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(requireWaiting(message), requireContent(request.GetText(), len(message.GetAttachments()))); err != nil {
		return nil, err
	}
	message.Text = request.GetText()
	tx.Changed(sessionID)
	if err := tx.Exec(`UPDATE messages SET text = ? WHERE id = ?`, message.GetText(), message.GetId()); err != nil {
		return nil, err
	}
	if message.GetState() == blocked {
		if message, err = unblock(tx, sessionID, message.GetId()); err != nil {
			return nil, err
		}
	}
	return &pb.EditMessageResponse{Message: message}, checkSize(tx, sessionID)
}

// Cancel takes a message that has not left out of the queue.
func Cancel(tx *store.Tx, sessionID, id string) error {
	message, err := Get(tx, sessionID, id)
	if err != nil || message.GetState() == cancelled {
		return err
	}
	if err := requireWaiting(message); err != nil {
		return err
	}
	if err := setState(tx, sessionID, id, cancelled, ""); err != nil {
		return err
	}
	return changeHold(tx, sessionID, Hold.afterCancel)
}

func requireWaiting(message *pb.Message) error {
	if !slices.Contains([]pb.MessageState{queued, failed, uncertain, blocked}, message.GetState()) {
		return fault.Conflict.Because(reason.MessageNotWaiting, "Message %s has already been sent or cancelled.", message.GetId())
	}
	return nil
}

func setState(tx *store.Tx, sessionID, id string, state pb.MessageState, why string) error {
	tx.Changed(sessionID)
	return tx.Exec(`UPDATE messages SET state = ?, reason = ?, spec = NULL WHERE id = ?`, state, why, id)
}

// checkSize keeps a queue within what one response can list.
func checkSize(tx *store.Tx, sessionID string) error {
	const maxMessages, maxBytes = 10_000, 24 << 20
	var count, size int
	err := tx.QueryRow(`SELECT count(*), coalesce(sum(octet_length(text) + coalesce(length(attachments), 0)), 0) FROM messages WHERE session_id = ? AND undelivered`,
		sessionID).Scan(&count, &size)
	if count > maxMessages || size > maxBytes {
		return fault.Rejected.Because(reason.QueueFull, "A queue holds at most %d messages, of %d MiB in all. Cancel some, or let them run.", maxMessages, maxBytes>>20)
	}
	return err
}
