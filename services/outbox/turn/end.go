package turn

import (
	"cmp"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/queue"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/timeline"
)

// End closes a run, and holds the queue unless the run succeeded.
func (run Run) End(tx *store.Tx, ended *pb.RunEnded) error {
	// agentbridge may yet report on a run that outbox gave up on starting.
	closed, err := sqlite.Value[bool](tx.QueryRow(`SELECT count(*) FROM runs WHERE id = ? AND ended_at IS NOT NULL`, run.ID))
	if err != nil || closed {
		return err
	}
	// Requests are left to agentbridge, since a subagent's may outlive the run.
	err = timeline.Interrupt(tx, run.SessionID, func(row timeline.Row) bool {
		return row.GetRunId() == run.ID && row.ThreadID == "" && row.GetState() == pb.RowState_ROW_STATE_OPEN && row.GetRequest() == nil
	})
	if err != nil {
		return err
	}
	return run.Abandon(tx, ended)
}

// Abandon is End without touching the run's rows, one of which may be the trouble.
func (run Run) Abandon(tx *store.Tx, ended *pb.RunEnded) error {
	end := ended.GetEnd()
	if err := run.endFlight(tx, beginsRun, ended.GetDelivery(), end.GetMessage()); err != nil {
		return err
	}
	arrived, err := sqlite.Value[bool](tx.QueryRow(`
		SELECT NOT EXISTS (SELECT 1 FROM runs r JOIN messages m ON m.id = r.message_id WHERE r.id = ? AND m.state != ?)`,
		run.ID, pb.MessageState_MESSAGE_STATE_DELIVERED))
	if err != nil {
		return err
	}
	end.Continuable = arrived && leavesWork(end)
	if err := run.record(tx, end); err != nil {
		return err
	}
	return queue.HoldAfterRun(tx, run.SessionID, end, arrived)
}

// leavesWork reports whether an agent that had the run's message has work left to finish.
func leavesWork(end *pb.RunEnd) bool {
	why := reason.Reason(end.GetReason())
	return end.GetOutcome() != pb.RunOutcome_RUN_OUTCOME_SUCCEEDED && why != reason.TerminalOnly && why != reason.PromptBlocked
}

// record notes a run's end in the run, its session, its timeline and its turn.
func (run Run) record(tx *store.Tx, end *pb.RunEnd) error {
	now := timestamppb.Now()
	if err := tx.Exec(`UPDATE runs SET ended_at = ? WHERE id = ?`, sqlite.Time(&now), run.ID); err != nil {
		return err
	}
	err := session.Update(tx, run.SessionID, func(r *session.Record) {
		r.LastRunEnd, r.LastRunEndedAt, r.ActiveAt = end, now, now
		r.Usage = session.AddUsage(r.GetUsage(), end.GetUsage())
		proto.Merge(r.Session, &pb.Session{Context: end.GetContext()})
		// Dispatch has noted the run's model, which may not be the session's any more.
		r.LimitedModel = cmp.Or(r.LimitedModel, &r.Model)
		r.NeedsSync = r.NeedsSync || end.GetReason() == string(reason.InUseElsewhere)
	})
	if err != nil {
		return err
	}
	err = timeline.Put(tx, timeline.ID{SessionID: run.SessionID}, &pb.Row{
		Id: uuid.NewString(), RunId: run.ID, State: pb.RowState_ROW_STATE_COMPLETED, Body: &pb.Row_RunEnd{RunEnd: end},
	})
	if err != nil {
		return err
	}
	return run.updateTurn(tx, func(t *pb.Turn, subagents bool) { afterRun(t, end, subagents, now) })
}

// Finalize ends the session's turns that waited only for a run that the agent might begin.
func Finalize(tx *store.Tx, sessionID string) error {
	return updateOpen(tx, sessionID, func(t *pb.Turn) {
		if t.GetState() == finalizing {
			finish(t, timestamppb.Now())
		}
	})
}

// Failure returns the end of a run that outbox itself declares failed.
func Failure(why reason.Reason, message string) *pb.RunEnd {
	return &pb.RunEnd{Outcome: pb.RunOutcome_RUN_OUTCOME_FAILED, Reason: string(why), Message: message}
}

// EndAll ends every row, run and turn that a dead agentbridge left open. deliveries holds,
// by message, what became of those in flight.
func EndAll(tx *store.Tx, deliveries map[string]pb.Delivery, cause string) error {
	if err := timeline.InterruptAll(tx); err != nil {
		return err
	}
	flights, err := queue.InFlight(tx, "")
	if err != nil {
		return err
	}
	resent := map[string]bool{} // by run
	for _, f := range flights {
		outcome := f.Outcome(deliveries[f.GetMessageId()], true)
		if beginsRun(f) {
			resent[f.GetRunId()] = outcome == pb.MessageState_MESSAGE_STATE_QUEUED
		}
		if err := f.End(tx, outcome, cause); err != nil {
			return err
		}
	}

	lost, err := sqlite.All(tx.Tx, func(row sqlite.Scanner) (run Run, err error) {
		err = row.Scan(&run.SessionID, &run.ID)
		return run, err
	}, `SELECT session_id, id FROM runs WHERE ended_at IS NULL ORDER BY session_id, started_at`)
	if err != nil {
		return err
	}
	for _, run := range lost {
		if resent[run.ID] { // No work was done, so nothing behind the message needs holding.
			err = run.record(tx, Failure(reason.AgentLost, cause+" Its message had not reached the agent and is sent again."))
		} else {
			err = run.Abandon(tx, &pb.RunEnded{End: Failure(reason.AgentLost, cause)})
		}
		if err != nil {
			return err
		}
	}

	// These have no run, but had subagents.
	sessionIDs, err := tx.Strings(`SELECT DISTINCT session_id FROM turns WHERE open`)
	for _, sessionID := range sessionIDs {
		err := updateOpen(tx, sessionID, func(t *pb.Turn) {
			if t.GetState() != finalizing {
				t.End = Failure(reason.AgentLost, cause)
			}
			finish(t, timestamppb.Now())
		})
		if err != nil {
			return err
		}
	}
	return err
}
