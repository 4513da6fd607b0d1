package store

import (
	"context"
	"slices"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/mode"
)

// ModeChange returns what agentbridge must be told for a session's mode to be in force,
// or nil if there is nothing to tell.
func (s *Store) ModeChange(ctx context.Context, sessionID string) (*pb.SetModeRequest, error) {
	return read(ctx, s, func(tx *sqlite.Tx) (*pb.SetModeRequest, error) {
		session, err := liveSession(tx, sessionID)
		if err != nil {
			return nil, err
		}
		work, err := workOf(tx, session)
		if err != nil || !work.AppliesNow(session.GetPermissionMode()) {
			return nil, err
		}
		return &pb.SetModeRequest{
			SessionId: sessionID, RunId: session.GetActiveRun().GetId(), Agent: session.GetAgent(), PermissionMode: session.GetPermissionMode(),
		}, nil
	})
}

// ConfirmMode records that agentbridge has carried out a change.
func (s *Store) ConfirmMode(ctx context.Context, done *pb.SetModeRequest) error {
	return s.write(ctx, func(c *change) error {
		// Otherwise an approved plan has changed both since.
		return c.updateSession(done.GetSessionId(), `working_mode = iif(permission_mode = ?, permission_mode, working_mode)`, done.GetPermissionMode())
	})
}

// ChangedModes returns the sessions whose mode has changed since their agent last got one.
func (s *Store) ChangedModes(ctx context.Context) ([]string, error) {
	return sqlite.Select(ctx, s.db, sqlite.Value[string], `SELECT id FROM sessions WHERE working_mode NOT IN (0, permission_mode)`)
}

// workOf needs a session with its activity.
func workOf(tx *sqlite.Tx, session *pb.Session) (mode.Work, error) {
	work := mode.Work{
		Run:        session.GetActiveRun() != nil,
		Background: len(session.GetBackgroundRunIds()) > 0,
		CanSwitch:  slices.Contains(session.GetCapabilities(), pb.Capability_CAPABILITY_SWITCH_MODE),
	}
	err := tx.QueryRow(`SELECT working_mode FROM sessions WHERE id = ?`, session.GetId()).Scan(&work.Mode)
	return work, err
}

func checkKeepsWork(tx *sqlite.Tx, sessionID string, wanted pb.PermissionMode) error {
	session, err := liveSession(tx, sessionID)
	if err != nil {
		return err
	}
	work, err := workOf(tx, session)
	if err != nil {
		return err
	}
	if loss := work.Loss(wanted); loss != "" {
		return fault.Conflict.Because(reason.WouldEndWork, "%s", loss)
	}
	return nil
}

// notePlanApproval follows an agent, which carries an approved plan out in ask mode.
func (c *change) notePlanApproval(sessionID string, request *pb.Request) error {
	decision := request.GetDecision()
	if request.GetPlan() == nil || decision == pb.Decision_DECISION_UNSPECIFIED || decision == pb.Decision_DECISION_DENY {
		return nil
	}
	return c.updateSession(sessionID, `working_mode = iif(working_mode = ?, ?, working_mode)`,
		pb.PermissionMode_PERMISSION_MODE_PLAN, pb.PermissionMode_PERMISSION_MODE_ASK)
}
