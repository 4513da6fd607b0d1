package store

import (
	"context"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
)

// maxAttempts keeps a message that crashes agentbridge from doing so for ever.
const maxAttempts = 3

// An Epoch is a new life of agentbridge.
type Epoch struct {
	ID, BootID string
	// Agents holds each agent's capabilities.
	Agents []*pb.AgentStatus
	// Deliveries holds, by run, what the agents' histories say of the messages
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
		lost, err := sqlite.All(c.Tx, func(row sqlite.Scanner) (r run, err error) {
			err = row.Scan(&r.sessionID, &r.id)
			return r, err
		}, `SELECT session_id, id FROM runs WHERE ended_at IS NULL ORDER BY session_id, started_at`)
		if err != nil {
			return err
		}
		for _, r := range lost {
			if err := c.endLostRun(r, epoch.Deliveries[r.id], previous.BootID != epoch.BootID); err != nil {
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
		if err := c.interruptRows(sessionID, func(*pb.Row) bool { return true }); err != nil {
			return err
		}
	}
	return nil
}

func (c *change) endLostRun(r run, delivery pb.Delivery, rebooted bool) error {
	end := &pb.RunEnd{
		Outcome: pb.RunOutcome_RUN_OUTCOME_FAILED, Reason: "AGENT_LOST",
		Message: "Homebase's link to the agent restarted, which ended this run.",
	}
	if rebooted {
		end.Message = "The computer restarted, which ended this run."
		// Agents do not flush their histories, so absence proves nothing now.
		if delivery == pb.Delivery_DELIVERY_ABSENT {
			delivery = pb.Delivery_DELIVERY_UNCERTAIN
		}
	}
	if delivery == pb.Delivery_DELIVERY_ABSENT {
		var messageID string
		var attempts int
		err := c.QueryRow(`SELECT m.id, m.attempts FROM runs r JOIN messages m ON m.id = r.message_id WHERE r.id = ?`, r.id).
			Scan(&messageID, &attempts)
		if err != nil {
			return err
		}
		if attempts < maxAttempts {
			// No work was done, so nothing behind the message needs holding.
			end.Message += " Its message had not reached the agent and is sent again."
			if err := c.setMessage(r.sessionID, messageID, queued, ""); err != nil {
				return err
			}
			return c.closeRun(r, end)
		}
	}
	return c.endRun(r, &pb.RunEnded{End: end, Delivery: delivery})
}
