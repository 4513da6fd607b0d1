package store

import (
	"context"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/sqlite"
)

// maxAttempts keeps a message that crashes agentbridge from doing so for ever.
const maxAttempts = 3

// An Epoch is a new life of agentbridge.
type Epoch struct {
	ID, BootID string
	// Agents holds each agent's capabilities.
	Agents []*pb.AgentStatus
	// Deliveries holds, by message, what the agents' histories say of the messages
	// that were in flight.
	Deliveries map[string]pb.Delivery
}

// BeginEpoch ends every run, request, row and output that the previous epoch left open.
func (s *Store) BeginEpoch(ctx context.Context, epoch Epoch) error {
	return s.write(ctx, func(c *change) error {
		previous, err := storedCursor(c.Tx)
		if err != nil {
			return err
		}
		if err := c.interruptAllRows(); err != nil {
			return err
		}
		c.wakesJanitor = true
		if err := c.Exec(`UPDATE open_outputs SET abandoned = 1`); err != nil {
			return err
		}
		cause, rebooted := "Homebase's link to the agent restarted, which ended this run.", previous.BootID != epoch.BootID
		if rebooted {
			cause = "The computer restarted, which ended this run."
		}
		resent, err := c.settleLostMessages(epoch.Deliveries, cause, rebooted)
		if err != nil {
			return err
		}
		lost, err := sqlite.All(c.Tx, func(row sqlite.Scanner) (r run, err error) {
			err = row.Scan(&r.sessionID, &r.id)
			return r, err
		}, `SELECT session_id, id FROM runs WHERE ended_at IS NULL ORDER BY session_id, started_at`)
		if err != nil {
			return err
		}
		for _, r := range lost {
			if err := c.endLostRun(r, cause, resent[r.id]); err != nil {
				return err
			}
		}
		for _, agent := range epoch.Agents {
			err := c.Exec(`UPDATE sessions SET capabilities = ?1 WHERE agent = ?2 AND capabilities != ?1`,
				sqlite.List(&agent.Capabilities), agent.GetAgent())
			if err != nil {
				return err
			}
		}
		return c.Exec(`UPDATE bridge_cursor SET epoch = ?, boot_id = ?, stored = 0`, epoch.ID, epoch.BootID)
	})
}

func (c *change) interruptAllRows() error {
	sessions, err := sqlite.All(c.Tx, sqlite.Value[string], `SELECT DISTINCT session_id FROM timeline_rows WHERE unfinished`)
	if err != nil {
		return err
	}
	for _, sessionID := range sessions {
		if err := c.interruptRows(sessionID, func(storedRow) bool { return true }); err != nil {
			return err
		}
	}
	return nil
}

// settleLostMessages returns the runs whose own messages it has queued again.
func (c *change) settleLostMessages(deliveries map[string]pb.Delivery, cause string, rebooted bool) (resent map[string]bool, err error) {
	turns, err := inFlight(c.Tx, `1`)
	if err != nil {
		return nil, err
	}
	resent = map[string]bool{}
	for _, turn := range turns {
		delivery := deliveries[turn.GetMessageId()]
		if rebooted && delivery == pb.Delivery_DELIVERY_ABSENT {
			delivery = pb.Delivery_DELIVERY_UNCERTAIN // Agents do not flush their histories.
		}
		attempts, err := sqlite.Value[int](c.QueryRow(`SELECT attempts FROM messages WHERE id = ?`, turn.GetMessageId()))
		if err != nil {
			return nil, err
		}
		if delivery == pb.Delivery_DELIVERY_ABSENT && attempts < maxAttempts && !turn.GetSteer() {
			resent[turn.GetRunId()], err = true, c.requeue(turn.GetSessionId(), turn.GetMessageId())
		} else {
			err = c.settle(turn, delivery, cause)
		}
		if err != nil {
			return nil, err
		}
	}
	return resent, nil
}

func (c *change) endLostRun(r run, cause string, resent bool) error {
	end := &pb.RunEnd{Outcome: pb.RunOutcome_RUN_OUTCOME_FAILED, Reason: string(reason.AgentLost), Message: cause}
	if !resent {
		return c.endRun(r, &pb.RunEnded{End: end})
	}
	// No work was done, so nothing behind the message needs holding.
	end.Message += " Its message had not reached the agent and is sent again."
	return c.closeRun(r, end)
}
