package store

import (
	"context"
	"database/sql"
	"slices"

	"github.com/google/uuid"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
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
		return epoch, orNotFound(err, reason.RunNotFound, "run", runID)
	})
}

// Request returns a request, and whether it still waits for an answer.
func (s *Store) Request(ctx context.Context, sessionID, requestID string) (request *pb.Request, open bool, err error) {
	row, err := read(ctx, s, func(tx *sqlite.Tx) (*pb.Row, error) {
		if _, err := storedSession(tx, sessionID); err != nil {
			return nil, err
		}
		row, err := rowByID(tx, sessionID, requestID)
		if err == nil && row.GetRequest() == nil {
			err = sql.ErrNoRows
		}
		return row.Row, orNotFound(err, reason.RequestNotFound, "request", requestID)
	})
	return row.GetRequest(), api.Unfinished(row), err
}

// openRun takes no message for a run that the agent began.
func (c *change) openRun(r run, messageID string) error {
	c.touched[r.sessionID], c.wakesDrain = true, true
	return c.Exec(`INSERT INTO runs (id, session_id, message_id, started_at) VALUES (?, ?, ?, ?)`, r.id, r.sessionID, messageID, sqlite.Now())
}

// endRun settles a run's message, closes the run, and holds the queue unless the
// run succeeded.
func (c *change) endRun(r run, ended *pb.RunEnded) error {
	// agentbridge may yet report on a run that outbox gave up on starting.
	closed, err := sqlite.Value[bool](c.QueryRow(`SELECT count(*) FROM runs WHERE id = ? AND ended_at IS NOT NULL`, r.id))
	if err != nil || closed {
		return err
	}
	end := ended.GetEnd()
	if err := c.settleOpening(r, ended.GetDelivery(), end.GetMessage()); err != nil {
		return err
	}
	if end.GetReason() == string(reason.InUseElsewhere) {
		if err := c.updateSession(r.sessionID, `needs_sync = 1`); err != nil {
			return err
		}
	}
	if err := c.closeRun(r, end); err != nil || end.GetOutcome() == pb.RunOutcome_RUN_OUTCOME_SUCCEEDED {
		return err
	}
	session, err := storedSession(c.Tx, r.sessionID)
	if err != nil {
		return err
	}
	// A turn that the agent begins during the wait meets the same limit.
	if session.GetResumesAt() != nil && end.GetResetsAt() != nil {
		return c.holdUntilReset(r.sessionID)
	}
	return c.holdQueue(r.sessionID, end.GetMessage())
}

func (c *change) closeRun(r run, end *pb.RunEnd) error {
	// Requests are left to agentbridge, since a subagent's may outlive the run.
	err := c.interruptRows(r.sessionID, func(row storedRow) bool {
		return row.GetRunId() == r.id && row.threadID == "" && row.GetState() == pb.RowState_ROW_STATE_OPEN && row.GetRequest() == nil
	})
	if err != nil {
		return err
	}
	if err := c.addUsage(r.sessionID, end.GetUsage(), end.GetContext()); err != nil {
		return err
	}
	return c.recordEnd(r, end)
}

// recordEnd notes a run's end in the run, its session and its timeline.
func (c *change) recordEnd(r run, end *pb.RunEnd) (err error) {
	if end.Continuable, err = leavesWork(c.Tx, r, end); err != nil {
		return err
	}
	now := sqlite.Now()
	c.wakesDrain = true
	if err := c.Exec(`UPDATE runs SET ended_at = ? WHERE id = ?`, now, r.id); err != nil {
		return err
	}
	// Dispatch has noted the run's model, which may not be the session's any more.
	err = c.updateSession(r.sessionID, `last_run_end = ?, last_run_ended_at = ?, active_at = ?, limited_model = coalesce(limited_model, model)`,
		sqlite.Proto(&end), now, now)
	if err != nil {
		return err
	}
	return c.upsert(timeline{sessionID: r.sessionID}, &pb.Row{
		Id: uuid.NewString(), RunId: r.id, State: pb.RowState_ROW_STATE_COMPLETED, Body: &pb.Row_RunEnd{RunEnd: end},
	})
}

// remember keeps what a row means for its session: a notification, or what an
// answer allows in later runs.
func (c *change) remember(sessionID string, row *pb.Row) error {
	if notification := row.GetNotification(); notification != nil {
		return c.updateSession(sessionID, `notification = ?, notified_at = ?`, notification.GetText(), sqlite.Now())
	}
	request := row.GetRequest()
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
	return c.updateSession(sessionID, `permission_mode = ?, allowed_rules = ?`, session.GetPermissionMode(), sqlite.List(&session.AllowedRules))
}
