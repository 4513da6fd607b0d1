package history

import (
	"cmp"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/timeline"
)

// followOutcome gives a session the outcome of the last run that ends in some rows which
// it has just gained, unless it has a later one.
//
// That moves LastRunEndedAt past writes that may be unread, which NoticeAdditions would take
// for Homebase's own. But a reading has set NeedsSync, and only the next run clears that.
func followOutcome(tx *store.Tx, sessionID string, rows []timeline.Row) error {
	last := lastEnding(rows)
	if last == nil {
		return nil
	}
	end := last.GetRunEnd()
	if end == nil {
		end = &pb.RunEnd{Outcome: pb.RunOutcome_RUN_OUTCOME_SUCCEEDED}
	}
	return session.Update(tx, sessionID, func(r *session.Record) {
		if supersedes(end, last.GetCreatedAt().AsTime(), r.Session) {
			r.LastRunEnd, r.LastRunEndedAt = end, last.GetCreatedAt()
			r.ActiveAt = timestamppb.Now()
		}
	})
}

// supersedes reports whether a saved end says more than the one that a session has. A failure
// during a usage limit does not, since it is saved without the time of the reset.
func supersedes(end *pb.RunEnd, at time.Time, s *pb.Session) bool {
	limited := end.GetOutcome() == pb.RunOutcome_RUN_OUTCOME_FAILED && at.Before(s.GetLastRunEnd().GetResetsAt().AsTime())
	// Codex gives the end of a turn in whole seconds.
	return !limited && !at.Before(s.GetLastRunEndedAt().AsTime().Truncate(time.Second))
}

// lastEnding returns the row that ends the last run to have ended, or nil. The agents save
// no end for a run that succeeded, so that is a reply after which no work began. A run of
// /exit or of a shell command has neither, and says nothing of the agent's work.
func lastEnding(rows []timeline.Row) *pb.Row {
	var earlier, ending *pb.Row
	runID := ""
	for _, row := range rows {
		if row.ThreadID != "" {
			continue
		}
		if row.GetRunId() != runID {
			runID = row.GetRunId()
			earlier, ending = cmp.Or(ending, earlier), nil
		}
		switch {
		case ending.GetRunEnd() != nil, row.GetNotice() != nil:
		case row.GetRunEnd() != nil, row.GetAgentMessage() != nil && row.GetState() == pb.RowState_ROW_STATE_COMPLETED:
			ending = row.Row
		case !row.GetCreatedAt().AsTime().Before(ending.GetCreatedAt().AsTime()):
			ending = nil // Codex lists a command that outlived the reply after it, but with its start.
		}
	}
	return cmp.Or(ending, earlier)
}
