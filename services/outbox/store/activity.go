package store

import (
	"slices"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
)

func liveSession(tx *sqlite.Tx, id string) (*pb.Session, error) {
	session, err := storedSession(tx, id)
	if err != nil {
		return nil, err
	}
	return session, fillActivity(tx, session)
}

// fillActivity derives a session's state from its runs, rows and queue. It is
// not stored, so it cannot disagree with them.
func fillActivity(tx *sqlite.Tx, session *pb.Session) error {
	runs, err := sqlite.All(tx, scanRun, `
		SELECT id, message_id, started_at FROM runs WHERE session_id = ? AND ended_at IS NULL ORDER BY started_at`, session.GetId())
	if err != nil {
		return err
	}
	if len(runs) > 0 {
		session.ActiveRun = runs[0]
	}

	rows, err := unfinishedRows(tx, session.GetId())
	if err != nil {
		return err
	}
	for _, row := range rows {
		if row.GetState() == pb.RowState_ROW_STATE_BACKGROUND && !slices.Contains(session.GetBackgroundRunIds(), row.GetRunId()) {
			session.BackgroundRunIds = append(session.BackgroundRunIds, row.GetRunId())
		}
		if request := row.GetRequest(); request != nil {
			session.PendingRequests = append(session.PendingRequests, request)
		}
		if notice := row.GetNotice(); notice != nil && row.threadID == "" && row.GetRunId() == session.GetActiveRun().GetId() {
			session.ActiveRun.Retrying = notice.GetText()
		}
	}

	if working(session) {
		work, err := workOf(tx, session)
		if err != nil {
			return err
		}
		session.ModeNotice = work.Notice(session.GetPermissionMode())
	}

	session.QueuedCount, err = countUndelivered(tx, session.GetId())
	switch {
	case len(session.GetPendingRequests()) > 0:
		session.State = pb.SessionState_SESSION_STATE_WAITING
	case len(runs) > 0, session.GetQueuedCount() > 0 && !session.GetQueueHeld():
		session.State = pb.SessionState_SESSION_STATE_RUNNING
	default:
		session.State = pb.SessionState_SESSION_STATE_IDLE
	}
	return err
}

// working reports whether a session's agent has a run or background work.
func working(session *pb.Session) bool {
	return session.GetActiveRun() != nil || len(session.GetBackgroundRunIds()) > 0
}

func scanRun(row sqlite.Scanner) (*pb.Run, error) {
	run := new(pb.Run)
	return run, row.Scan(&run.Id, &run.MessageId, sqlite.Time(&run.StartedAt))
}
