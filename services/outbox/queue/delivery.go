package queue

import (
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/timeline"
)

// maxAttempts keeps a message that crashes agentbridge from doing so for ever.
const maxAttempts = 3

// A Flight is a message that has left and is not known to have arrived.
type Flight struct {
	*pb.RunSpec
	Attempts int
}

// InFlight returns the flights of all sessions, or of one, in the order of their queues.
func InFlight(tx *store.Tx, sessionID string) ([]Flight, error) {
	return sqlite.All(tx.Tx, func(row sqlite.Scanner) (f Flight, err error) {
		var conversation string
		if err := row.Scan(sqlite.Proto(&f.RunSpec), &f.Attempts, &conversation); err != nil {
			return f, err
		}
		f.AgentThreadId = conversation // It may have been bound since.
		return f, nil
	}, `SELECT m.spec, m.attempts, s.agent_thread_id FROM messages m INDEXED BY messages_undelivered CROSS JOIN sessions s ON s.id = m.session_id
	    WHERE m.undelivered AND ? IN ('', m.session_id) AND m.spec IS NOT NULL ORDER BY m.position`, sessionID)
}

// Depart records that a message is on its way to the agent.
func Depart(tx *store.Tx, spec *pb.RunSpec) error {
	sendMode := pb.SendMode_SEND_MODE_QUEUE
	if spec.GetSteer() {
		sendMode = pb.SendMode_SEND_MODE_STEER
	}
	tx.Changed(spec.GetSessionId())
	return tx.Exec(`UPDATE messages SET state = ?, send_mode = ?, run_id = ?, spec = ?, attempts = attempts + 1 WHERE id = ?`,
		dispatching, sendMode, spec.GetRunId(), sqlite.Proto(&spec), spec.GetMessageId())
}

// Outcome returns the state of a message once it is known what became of it. After a
// crash, one that did not arrive is sent again.
func (f Flight) Outcome(delivery pb.Delivery, crashed bool) pb.MessageState {
	switch {
	case delivery == pb.Delivery_DELIVERY_FOUND:
		return delivered
	case delivery == pb.Delivery_DELIVERY_BLOCKED:
		return blocked
	case delivery != pb.Delivery_DELIVERY_ABSENT:
		return uncertain
	case f.GetSteer(), crashed && f.Attempts < maxAttempts:
		return queued
	default:
		return failed
	}
}

// End gives a message in flight its outcome. The cause is for one that stays behind.
func (f Flight) End(tx *store.Tx, outcome pb.MessageState, cause string) error {
	switch outcome {
	case delivered:
		return deliver(tx, f.RunSpec)
	case queued:
		return requeue(tx, f.GetSessionId(), f.GetMessageId())
	case blocked:
		return block(tx, f.GetSessionId(), f.GetMessageId(), cause)
	case uncertain:
		cause += " The agent may or may not have received this message."
	}
	return keep(tx, f.GetSessionId(), f.GetMessageId(), outcome, cause)
}

// Refuse keeps a message from leaving. A steer waits for a run of its own.
func Refuse(tx *store.Tx, head Head, cause string) error {
	if head.Joins != "" {
		return requeue(tx, head.SessionID, head.MessageID)
	}
	return keep(tx, head.SessionID, head.MessageID, failed, cause)
}

// keep leaves a message to the user.
func keep(tx *store.Tx, sessionID, id string, state pb.MessageState, cause string) error {
	if err := setState(tx, sessionID, id, state, cause); err != nil {
		return err
	}
	return AddHold(tx, sessionID, Hold{Kind: pb.HoldKind_HOLD_KIND_UNDELIVERED, Reason: cause})
}

// requeue has a message wait for a run of its own.
func requeue(tx *store.Tx, sessionID, id string) error {
	if err := tx.Exec(`UPDATE messages SET send_mode = ? WHERE id = ?`, pb.SendMode_SEND_MODE_QUEUE, id); err != nil {
		return err
	}
	return setState(tx, sessionID, id, queued, "")
}

// deliver moves a message from the queue to the timeline, so that it is always in
// exactly one of them.
func deliver(tx *store.Tx, spec *pb.RunSpec) error {
	sessionID, id := spec.GetSessionId(), spec.GetMessageId()
	if err := setState(tx, sessionID, id, delivered, ""); err != nil {
		return err
	}
	if err := session.Update(tx, sessionID, func(r *session.Record) { r.HasHistory = r.GetAgentThreadId() != "" }); err != nil {
		return err
	}
	return timeline.Put(tx, timeline.ID{SessionID: sessionID}, &pb.Row{
		Id: id, RunId: spec.GetRunId(), State: pb.RowState_ROW_STATE_COMPLETED,
		Body: &pb.Row_UserMessage{UserMessage: &pb.UserMessage{
			Text: spec.GetText(), MessageId: id, Attachments: spec.GetAttachments(), Steered: spec.GetSteer(),
		}},
	})
}

// ForgetReplaced notes that a run's message has nothing left to replace, should it be sent again.
func ForgetReplaced(tx *store.Tx, runID string) error {
	return tx.Exec(`UPDATE messages SET replaces = '' WHERE id = (SELECT message_id FROM runs WHERE id = ?)`, runID)
}
