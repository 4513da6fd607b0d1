package store

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
)

// A run names one run and its session.
type run struct{ sessionID, id string }

// RunEpoch returns the epoch in which a run is open, or "" if it has ended.
func (s *Store) RunEpoch(ctx context.Context, sessionID, runID string) (string, error) {
	return read(ctx, s, func(tx *sqlite.Tx) (string, error) {
		if _, err := storedSession(tx, sessionID); err != nil {
			return "", err
		}
		epoch, err := sqlite.Value[string](tx.QueryRow(`
			SELECT iif(ended_at IS NULL, epoch, '') FROM runs, bridge_cursor WHERE id = ? AND session_id = ?`, runID, sessionID))
		return epoch, orNotFound(err, "RUN_NOT_FOUND", "run", runID)
	})
}

// PendingRequest returns a request that waits for an answer, or nil if it has
// ended.
func (s *Store) PendingRequest(ctx context.Context, sessionID, requestID string) (*pb.Request, error) {
	return read(ctx, s, func(tx *sqlite.Tx) (*pb.Request, error) {
		if _, err := storedSession(tx, sessionID); err != nil {
			return nil, err
		}
		row, err := rowByID(tx, sessionID, requestID)
		if err != nil || !api.Unfinished(row.Row) {
			return nil, orNotFound(err, "REQUEST_NOT_FOUND", "request", requestID)
		}
		return row.GetRequest(), nil
	})
}

// openRun takes no turn for a run that the agent began.
func (c *change) openRun(sessionID, runID string, turn *pb.Turn) error {
	c.touched[sessionID] = true
	return c.Exec(`INSERT INTO runs (id, session_id, message_id, started_at, turn) VALUES (?, ?, ?, ?, ?)`,
		runID, sessionID, turn.GetMessageId(), sqlite.Now(), sqlite.Proto(&turn))
}

// turnInFlight returns nil once the run's message is delivered.
func (c *change) turnInFlight(r run) (turn *pb.Turn, err error) {
	err = c.QueryRow(`SELECT turn FROM runs WHERE id = ?`, r.id).Scan(sqlite.Proto(&turn))
	return turn, err
}

// deliver moves a run's message from the queue to the timeline, so that it is
// always in exactly one of them.
func (c *change) deliver(r run) error {
	turn, err := c.turnInFlight(r)
	if err != nil || turn == nil {
		return err
	}
	if err := c.setMessage(r.sessionID, turn.GetMessageId(), delivered, ""); err != nil {
		return err
	}
	if err := c.Exec(`UPDATE runs SET turn = NULL WHERE id = ?`, r.id); err != nil {
		return err
	}
	if err := c.Exec(`UPDATE sessions SET has_history = 1 WHERE id = ?`, r.sessionID); err != nil {
		return err
	}
	return c.upsert(timeline{sessionID: r.sessionID}, &pb.Row{
		Id: turn.GetMessageId(), RunId: r.id, State: pb.RowState_ROW_STATE_COMPLETED,
		Body: &pb.Row_UserMessage{UserMessage: &pb.UserMessage{Text: turn.GetText(), MessageId: turn.GetMessageId(), Attachments: turn.GetAttachments()}},
	})
}

// endRun settles a run's message, closes the run, and holds the queue unless the
// run succeeded.
func (c *change) endRun(r run, ended *pb.RunEnded) error {
	end := ended.GetEnd()
	if err := c.settleMessage(r, ended.GetDelivery(), end.GetMessage()); err != nil {
		return err
	}
	if err := c.closeRun(r, end); err != nil || end.GetOutcome() == pb.RunOutcome_RUN_OUTCOME_SUCCEEDED {
		return err
	}
	return c.holdQueue(r.sessionID, end.GetMessage())
}

func (c *change) settleMessage(r run, delivery pb.Delivery, cause string) error {
	turn, err := c.turnInFlight(r)
	switch {
	case err != nil || turn == nil:
		return err
	case delivery == pb.Delivery_DELIVERY_FOUND:
		return c.deliver(r)
	case delivery == pb.Delivery_DELIVERY_ABSENT:
		return c.setMessage(r.sessionID, turn.GetMessageId(), failed, cause)
	default:
		return c.setMessage(r.sessionID, turn.GetMessageId(), uncertain, cause+" The agent may or may not have received this message.")
	}
}

func (c *change) closeRun(r run, end *pb.RunEnd) error {
	// Requests are left to agentbridge, since a subagent's may outlive the run.
	err := c.interruptRows(r.sessionID, func(row *pb.Row) bool {
		return row.GetRunId() == r.id && row.GetState() == pb.RowState_ROW_STATE_OPEN && row.GetRequest() == nil
	})
	if err != nil {
		return err
	}
	now := sqlite.Now()
	c.wakesDrain = true
	if err := c.Exec(`UPDATE runs SET ended_at = ?, turn = NULL WHERE id = ?`, now, r.id); err != nil {
		return err
	}
	if err := c.Exec(`UPDATE sessions SET last_run_end = ?, active_at = ? WHERE id = ?`, sqlite.Proto(&end), now, r.sessionID); err != nil {
		return err
	}
	return c.upsert(timeline{sessionID: r.sessionID}, &pb.Row{
		Id: uuid.NewString(), RunId: r.id, State: pb.RowState_ROW_STATE_COMPLETED, Body: &pb.Row_RunEnd{RunEnd: end},
	})
}

// rememberDecision keeps what an answer means for later runs.
func (c *change) rememberDecision(sessionID string, request *pb.Request) error {
	decision := request.GetDecision()
	if decision != pb.Decision_DECISION_ALLOW && decision != pb.Decision_DECISION_ALLOW_ALWAYS {
		return nil
	}
	session, err := storedSession(c.Tx, sessionID)
	if err != nil {
		return err
	}
	if request.GetPlan() != nil && session.GetPermissionMode() == pb.PermissionMode_PERMISSION_MODE_PLAN {
		session.PermissionMode = pb.PermissionMode_PERMISSION_MODE_ASK
	}
	for _, rule := range request.GetAlwaysRules() {
		if decision == pb.Decision_DECISION_ALLOW_ALWAYS && !slices.Contains(session.GetAllowedRules(), rule) {
			session.AllowedRules = append(session.AllowedRules, rule)
		}
	}
	return c.Exec(`UPDATE sessions SET permission_mode = ?, allowed_rules = ? WHERE id = ?`,
		session.GetPermissionMode(), sqlite.List(&session.AllowedRules), sessionID)
}
