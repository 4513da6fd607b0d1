package store

import (
	"context"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
)

// InFlight returns the turns whose messages are not known to have arrived.
func (s *Store) InFlight(ctx context.Context) ([]*pb.RunSpec, error) {
	return read(ctx, s, func(tx *sqlite.Tx) ([]*pb.RunSpec, error) { return inFlight(tx, `1`) })
}

func inFlight(tx *sqlite.Tx, condition string, args ...any) ([]*pb.RunSpec, error) {
	return sqlite.All(tx, func(row sqlite.Scanner) (turn *pb.RunSpec, err error) {
		var threadID string
		if err := row.Scan(sqlite.Proto(&turn), &threadID); err != nil {
			return nil, err
		}
		turn.AgentThreadId = threadID // It may have been bound since.
		return turn, nil
	}, `SELECT m.turn, s.agent_thread_id FROM messages m INDEXED BY messages_undelivered CROSS JOIN sessions s ON s.id = m.session_id
	    WHERE m.undelivered AND m.turn IS NOT NULL AND `+condition+` ORDER BY m.position`, args...)
}

// FailTurn keeps in the queue a message that agentbridge would not take. A steer waits
// for a run of its own, and any other's run ends with the cause.
func (s *Store) FailTurn(ctx context.Context, turn *pb.RunSpec, cause string) error {
	return s.write(ctx, func(c *change) error {
		r := run{turn.GetSessionId(), turn.GetRunId()}
		if _, err := sessionSeq(c.Tx, r.sessionID); fault.Is(err, fault.NotFound) {
			return nil // It has been deleted.
		}
		if turn.GetSteer() {
			return c.settleSteer(r, &pb.SteerSettled{MessageId: turn.GetMessageId(), Delivery: pb.Delivery_DELIVERY_ABSENT})
		}
		end := &pb.RunEnd{Outcome: pb.RunOutcome_RUN_OUTCOME_FAILED, Reason: string(reason.NotStarted), Message: "The run could not start: " + cause}
		return c.endRun(r, &pb.RunEnded{End: end, Delivery: pb.Delivery_DELIVERY_ABSENT})
	})
}

// settleOpening settles the message that began a run, unless that is done.
func (c *change) settleOpening(r run, delivery pb.Delivery, cause string) error {
	turns, err := inFlight(c.Tx, `m.session_id = ? AND m.run_id = ?2 AND m.id = (SELECT message_id FROM runs WHERE id = ?2)`, r.sessionID, r.id)
	if err != nil || len(turns) == 0 {
		return err
	}
	return c.settle(turns[0], delivery, cause)
}

func (c *change) settleSteer(r run, settled *pb.SteerSettled) error {
	turns, err := inFlight(c.Tx, `m.session_id = ? AND m.run_id = ? AND m.id = ?`, r.sessionID, r.id, settled.GetMessageId())
	if err != nil || len(turns) == 0 {
		return err
	}
	return c.settle(turns[0], settled.GetDelivery(), "Its run has ended.")
}

func (c *change) settle(turn *pb.RunSpec, delivery pb.Delivery, cause string) error {
	sessionID, messageID := turn.GetSessionId(), turn.GetMessageId()
	c.wakesDrain = true
	switch {
	case delivery == pb.Delivery_DELIVERY_FOUND:
		return c.deliver(turn)
	case delivery != pb.Delivery_DELIVERY_ABSENT:
		cause += " The agent may or may not have received this message."
		if err := c.setMessage(sessionID, messageID, uncertain, cause); err != nil {
			return err
		}
		return c.holdQueue(sessionID, cause)
	case turn.GetSteer():
		return c.requeue(sessionID, messageID)
	default:
		return c.setMessage(sessionID, messageID, failed, cause)
	}
}

// requeue has a message wait for a run of its own.
func (c *change) requeue(sessionID, messageID string) error {
	c.wakesDrain = true
	if err := c.Exec(`UPDATE messages SET send_mode = ? WHERE id = ?`, pb.SendMode_SEND_MODE_QUEUE, messageID); err != nil {
		return err
	}
	return c.setMessage(sessionID, messageID, queued, "")
}

// deliver moves a message from the queue to the timeline, so that it is always in
// exactly one of them.
func (c *change) deliver(turn *pb.RunSpec) error {
	sessionID, messageID := turn.GetSessionId(), turn.GetMessageId()
	if err := c.setMessage(sessionID, messageID, delivered, ""); err != nil {
		return err
	}
	if err := c.updateSession(sessionID, `has_history = agent_thread_id != ''`); err != nil {
		return err
	}
	return c.upsert(timeline{sessionID: sessionID}, &pb.Row{
		Id: messageID, RunId: turn.GetRunId(), State: pb.RowState_ROW_STATE_COMPLETED,
		Body: &pb.Row_UserMessage{UserMessage: &pb.UserMessage{
			Text: turn.GetText(), MessageId: messageID, Attachments: turn.GetAttachments(), Steered: turn.GetSteer(),
		}},
	})
}
