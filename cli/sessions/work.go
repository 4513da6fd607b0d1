package sessions

import (
	"context"
	"time"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/client"
)

// followUpDelay is how long after a subagent's end its parent may take to react.
const followUpDelay = time.Second

// work is all that one message sets going: its run, the subagents that outlive
// that run, and the runs in which the agent deals with their results. A nil work
// is a whole session's, which never ends.
type work struct {
	ours       map[string]bool // by run, for every run seen
	unfinished map[string]bool // our runs and subagents
	// outlived is set once a subagent has outlived its run, and settled once no
	// run has come of that.
	outlived, settled bool

	end    *pb.RunEnd
	usage  pb.TokenUsage
	denied bool
}

func newWork(runID string) *work {
	return &work{ours: map[string]bool{runID: true}, unfinished: map[string]bool{runID: true}}
}

func (w *work) includes(row *pb.Row) bool {
	if w == nil {
		return true
	}
	runID := row.GetRunId()
	if _, seen := w.ours[runID]; !seen {
		// A run that the agent began has no message.
		if w.ours[runID] = w.outlived && row.GetUserMessage() == nil; w.ours[runID] {
			w.unfinished[runID] = true
		}
	}
	return w.ours[runID]
}

func (w *work) note(row *pb.Row) {
	switch {
	case w == nil:
	case row.GetRequest().GetDecision() == pb.Decision_DECISION_DENY:
		w.denied = true
	case row.GetSubagent() != nil && row.GetState() == pb.RowState_ROW_STATE_BACKGROUND:
		w.unfinished[row.GetId()] = true
	case row.GetRunEnd() != nil:
		delete(w.unfinished, row.GetRunId())
		w.end, w.outlived = row.GetRunEnd(), w.outlived || len(w.unfinished) > 0
		w.usage.InputTokenCount += w.end.GetUsage().GetInputTokenCount()
		w.usage.OutputTokenCount += w.end.GetUsage().GetOutputTokenCount()
	case !api.Unfinished(row):
		delete(w.unfinished, row.GetId())
	}
}

func (w *work) done() bool {
	if w == nil || w.end == nil {
		return false
	}
	return w.end.GetOutcome() != pb.RunOutcome_RUN_OUTCOME_SUCCEEDED || len(w.unfinished) == 0 && (!w.outlived || w.settled)
}

// lull fires when nothing is left but the chance of a follow-up.
func (w *work) lull() <-chan time.Time {
	if w == nil || len(w.unfinished) > 0 {
		return nil
	}
	return time.After(followUpDelay)
}

// checkForFollowUp is needed because a run has no row until its model answers.
func (w *work) checkForFollowUp(ctx context.Context, c *client.Client, sessionID string) error {
	session, err := c.FindSession(ctx, sessionID)
	run := session.GetActiveRun()
	w.settled = run == nil || run.GetMessageId() != ""
	return err
}
