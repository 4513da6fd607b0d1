package session

import (
	"database/sql"
	"errors"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/mode"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/timeline"
)

// Live returns a session with its activity.
func Live(tx *store.Tx, id string) (*Record, error) {
	r, err := Get(tx, id)
	if err != nil {
		return nil, err
	}
	return r, r.FillActivity(tx)
}

// View is Live for a client.
func View(tx *store.Tx, id string) (*pb.Session, error) {
	r, err := Live(tx, id)
	if err != nil {
		return nil, err
	}
	return r.Session, nil
}

// FillActivity derives what a session is doing from its runs, rows and queue. That is
// not stored, so it cannot disagree with them.
func (r *Record) FillActivity(tx *store.Tx) error {
	run, err := ActiveRun(tx, r.GetId())
	if err != nil {
		return err
	}
	r.ActiveRun = run
	err = tx.QueryRow(`SELECT count(*) FROM messages WHERE session_id = ? AND undelivered AND state != ?`,
		r.GetId(), pb.MessageState_MESSAGE_STATE_BLOCKED).Scan(&r.QueuedCount)
	if err != nil {
		return err
	}

	rows, err := timeline.Unfinished(tx, r.GetId())
	if err != nil {
		return err
	}
	for _, row := range rows {
		if row.GetState() == pb.RowState_ROW_STATE_BACKGROUND && !slices.Contains(r.GetBackgroundRunIds(), row.GetRunId()) {
			r.BackgroundRunIds = append(r.BackgroundRunIds, row.GetRunId())
		}
		if request := row.GetRequest(); request != nil {
			r.PendingRequests = append(r.PendingRequests, request)
		}
		if notice := row.GetNotice(); notice != nil && run != nil && row.ThreadID == "" && row.GetRunId() == run.GetId() {
			run.Retrying = notice.GetText()
		}
	}
	r.ModeNotice = r.Work().Notice(r.GetPermissionMode())
	r.State = r.state()
	return nil
}

// ActiveRun returns nil if the session has no run.
func ActiveRun(tx *store.Tx, id string) (*pb.Run, error) {
	run := new(pb.Run)
	err := tx.QueryRow(`SELECT id, message_id, started_at FROM runs WHERE session_id = ? AND ended_at IS NULL ORDER BY started_at LIMIT 1`,
		id).Scan(&run.Id, &run.MessageId, sqlite.Time(&run.StartedAt))
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return run, err
}

func (r *Record) state() pb.SessionState {
	leavesByItself := !r.GetQueueHeld() || r.GetHoldKind() == pb.HoldKind_HOLD_KIND_SETUP
	switch {
	case len(r.GetPendingRequests()) > 0:
		return pb.SessionState_SESSION_STATE_WAITING
	case r.GetActiveRun() != nil, r.GetQueuedCount() > 0 && leavesByItself:
		return pb.SessionState_SESSION_STATE_RUNNING
	default:
		return pb.SessionState_SESSION_STATE_IDLE
	}
}

// Working reports whether a live session's agent has a run or background work.
func (r *Record) Working() bool { return r.GetActiveRun() != nil || len(r.GetBackgroundRunIds()) > 0 }

// Work is what a change of mode would meet in a live session.
func (r *Record) Work() mode.Work {
	return mode.Work{
		Run:        r.GetActiveRun() != nil,
		Background: len(r.GetBackgroundRunIds()) > 0,
		Mode:       r.WorkingMode,
		CanSwitch:  slices.Contains(r.GetCapabilities(), pb.Capability_CAPABILITY_SWITCH_MODE),
	}
}

// NoteRow keeps what a row means for its session: a notification, or what an answer
// allows from then on.
func NoteRow(tx *store.Tx, id string, row *pb.Row) error {
	switch {
	case row.GetNotification() != nil:
		return Update(tx, id, func(r *Record) {
			r.Notification = row.GetNotification().GetText()
			r.NotifiedAt = timestamppb.Now()
		})
	case row.GetRequest().GetDecision() != pb.Decision_DECISION_UNSPECIFIED:
		return Update(tx, id, func(r *Record) {
			now := mode.Permissions{Chosen: r.GetPermissionMode(), Working: r.WorkingMode, Rules: r.GetAllowedRules()}.After(row.GetRequest())
			r.PermissionMode, r.WorkingMode, r.AllowedRules = now.Chosen, now.Working, now.Rules
		})
	default:
		return nil
	}
}

// AddUsage returns the sum of two counts, either of which may be nil.
func AddUsage(a, b *pb.TokenUsage) *pb.TokenUsage {
	return &pb.TokenUsage{
		InputTokenCount:  a.GetInputTokenCount() + b.GetInputTokenCount(),
		CachedTokenCount: a.GetCachedTokenCount() + b.GetCachedTokenCount(),
		OutputTokenCount: a.GetOutputTokenCount() + b.GetOutputTokenCount(),
	}
}
