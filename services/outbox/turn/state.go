// Package turn keeps turns and their runs. A run is one stretch of an agent's work. A
// turn is a message and all the work that it caused.
//
//	preparing ──► running ◄──► finalizing ──► succeeded, failed, interrupted or usage limit
//
// A turn is preparing until its message has reached the agent. It runs until its last run
// has ended and none of its subagents is left. If a subagent outlived the run, the turn
// stays finalizing until agentbridge says that the agent has not taken up the result.
package turn

import (
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/services/outbox/session"
)

const (
	preparing  = pb.TurnState_TURN_STATE_PREPARING
	running    = pb.TurnState_TURN_STATE_RUNNING
	finalizing = pb.TurnState_TURN_STATE_FINALIZING
)

// The functions here are the rules, and touch no database. While a turn has a run, its
// End is nil.

func isOpen(t *pb.Turn) bool { return t.GetEndedAt() == nil }

// addRun gives a turn another run.
func addRun(t *pb.Turn, runID string, state pb.TurnState) {
	t.RunIds = append(t.RunIds, runID)
	t.State = state
	t.End, t.EndedAt = nil, nil
}

// afterRun ends a turn with its run, unless that succeeded and left subagents at work.
func afterRun(t *pb.Turn, end *pb.RunEnd, subagents bool, now *timestamppb.Timestamp) {
	t.End = end
	t.Usage = session.AddUsage(t.GetUsage(), end.GetUsage())
	t.State = running
	if !subagents || end.GetOutcome() != pb.RunOutcome_RUN_OUTCOME_SUCCEEDED {
		finish(t, now)
	}
}

// afterSubagent follows a subagent whose row has taken a state.
func afterSubagent(t *pb.Turn, state pb.RowState, anyLeft bool) {
	switch {
	case t.GetEnd() == nil: // The run's end will look at the subagents.
	case anyLeft:
		t.State = running
	default:
		t.State = finalizing
		if state == pb.RowState_ROW_STATE_INTERRUPTED {
			t.End = &pb.RunEnd{
				Outcome: pb.RunOutcome_RUN_OUTCOME_INTERRUPTED, Reason: string(reason.Stopped), Message: "A subagent was stopped before it had finished.",
			}
		}
	}
}

// finish gives a turn the state of its End.
func finish(t *pb.Turn, now *timestamppb.Timestamp) {
	t.EndedAt = now
	switch t.GetEnd().GetOutcome() {
	case pb.RunOutcome_RUN_OUTCOME_FAILED:
		t.State = pb.TurnState_TURN_STATE_FAILED
	case pb.RunOutcome_RUN_OUTCOME_INTERRUPTED:
		t.State = pb.TurnState_TURN_STATE_INTERRUPTED
	case pb.RunOutcome_RUN_OUTCOME_USAGE_LIMIT:
		t.State = pb.TurnState_TURN_STATE_USAGE_LIMIT
	default:
		t.State = pb.TurnState_TURN_STATE_SUCCEEDED
	}
}

// followedUp returns the open turn to which a run that the agent begins belongs, or nil.
// That is the one whose subagents have just ended, or else the newest that has some.
func followedUp(open []*pb.Turn) (found *pb.Turn) {
	for _, t := range open {
		if t.GetState() == finalizing {
			return t
		}
		if t.GetEnd() != nil {
			found = t
		}
	}
	return found
}

func isDenial(row *pb.Row) bool {
	decision := row.GetRequest().GetDecision()
	return decision == pb.Decision_DECISION_DENY || decision == pb.Decision_DECISION_CANCEL
}
