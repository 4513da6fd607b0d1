package queue

import (
	"slices"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
)

// A State is all that decides which message leaves a queue.
type State struct {
	Held bool
	// Running is set while the session has a run.
	Running bool
	// Entries are the messages that have not reached the agent and are not blocked, in order.
	Entries []Entry
}

// An Entry is a message in a queue.
type Entry struct {
	ID       string
	Steers   bool
	InFlight bool
}

// Next returns the id of the message that may leave, or "". With no run, that is the
// first, once none is on its way. During a run it is the first steer, once the run's
// own message has arrived.
func (s State) Next() string {
	blocks := func(e Entry) bool { return e.InFlight && (!s.Running || !e.Steers) }
	if s.Held || slices.ContainsFunc(s.Entries, blocks) {
		return ""
	}
	for _, e := range s.Entries {
		if !e.InFlight && (!s.Running || e.Steers) {
			return e.ID
		}
	}
	return ""
}

// A Head is a message that is free to leave, with what its start depends on.
type Head struct {
	SessionID, Directory, Subfolder, MessageID, RequestID string
	// Joins is the run that it steers, if any.
	Joins string
	// NeedsSync is set if a terminal may have added to the conversation.
	NeedsSync bool
}

// Heads returns the messages that can leave now, one at most for each session.
func Heads(tx *store.Tx) (heads []Head, err error) {
	sessionIDs, err := tx.Strings(`
		SELECT DISTINCT session_id FROM messages INDEXED BY messages_undelivered WHERE undelivered AND state != ?
		AND EXISTS (SELECT 1 FROM sessions WHERE id = session_id AND NOT hold_kind)`, blocked)
	for _, sessionID := range sessionIDs {
		head, err := HeadOf(tx, sessionID)
		if err != nil {
			return nil, err
		}
		if head.MessageID != "" {
			heads = append(heads, head)
		}
	}
	return heads, err
}

// HeadOf returns the zero Head if no message can leave, as from a deleted session.
func HeadOf(tx *store.Tx, sessionID string) (Head, error) {
	owner, err := session.Get(tx, sessionID)
	if fault.Has(err, reason.SessionNotFound) {
		return Head{}, nil
	} else if err != nil {
		return Head{}, err
	}
	run, err := session.ActiveRun(tx, sessionID)
	if err != nil {
		return Head{}, err
	}
	entries, err := sqlite.All(tx.Tx, func(row sqlite.Scanner) (e Entry, err error) {
		err = row.Scan(&e.ID, &e.Steers, &e.InFlight)
		return e, err
	}, `SELECT id, send_mode = ?, state = ? FROM messages WHERE session_id = ? AND undelivered AND state != ? ORDER BY position`,
		pb.SendMode_SEND_MODE_STEER, dispatching, sessionID, blocked)
	next := State{Held: owner.GetQueueHeld(), Running: run != nil, Entries: entries}.Next()
	if err != nil || next == "" {
		return Head{}, err
	}
	head := Head{
		SessionID: sessionID, Directory: owner.GetProjectDirectory(), Subfolder: owner.GetSubfolder(),
		MessageID: next, Joins: run.GetId(), NeedsSync: owner.NeedsSync,
	}
	err = tx.QueryRow(`SELECT request_id FROM messages WHERE id = ?`, next).Scan(&head.RequestID)
	return head, err
}
