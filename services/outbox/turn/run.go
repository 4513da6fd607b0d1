package turn

import (
	"cmp"
	"slices"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/queue"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/timeline"
)

// A Run names one run and its session. Its methods store what agentbridge reports of it.
type Run struct{ SessionID, ID string }

// Epoch returns the epoch in which a run is open, or "" if it has ended.
func (run Run) Epoch(tx *store.Tx) (string, error) {
	if _, err := session.Get(tx, run.SessionID); err != nil {
		return "", err
	}
	epoch, err := sqlite.Value[string](tx.QueryRow(`SELECT iif(ended_at IS NULL, epoch, '') FROM runs, bridge_cursor WHERE id = ? AND session_id = ?`, run.ID, run.SessionID))
	return epoch, store.OrNotFound(err, reason.RunNotFound, "run", run.ID)
}

// updateTurn changes a run's turn, unless that has ended.
func (run Run) updateTurn(tx *store.Tx, change func(t *pb.Turn, subagents bool)) error {
	rows, err := timeline.Unfinished(tx, run.SessionID)
	if err != nil {
		return err
	}
	return updateOpen(tx, run.SessionID, func(t *pb.Turn) {
		if !slices.Contains(t.GetRunIds(), run.ID) {
			return
		}
		change(t, slices.ContainsFunc(rows, func(row timeline.Row) bool {
			return row.GetSubagent() != nil && row.ThreadID == "" && slices.Contains(t.GetRunIds(), row.GetRunId())
		}))
	})
}

// endFlight says what became of one of the run's messages, unless that is known already.
func (run Run) endFlight(tx *store.Tx, match func(queue.Flight) bool, delivery pb.Delivery, cause string) error {
	flights, err := queue.InFlight(tx, run.SessionID)
	for _, f := range flights {
		if f.GetRunId() == run.ID && match(f) {
			return f.End(tx, f.Outcome(delivery, false), cause)
		}
	}
	return err
}

func beginsRun(f queue.Flight) bool { return !f.GetSteer() }

// Delivered notes that the run's message has reached the agent.
func (run Run) Delivered(tx *store.Tx) error {
	if err := run.endFlight(tx, beginsRun, pb.Delivery_DELIVERY_FOUND, ""); err != nil {
		return err
	}
	return run.updateTurn(tx, func(t *pb.Turn, _ bool) { t.State = running })
}

// Steered notes what became of a message that was to join the run.
func (run Run) Steered(tx *store.Tx, settled *pb.SteerSettled) error {
	isSteer := func(f queue.Flight) bool { return f.GetMessageId() == settled.GetMessageId() }
	return run.endFlight(tx, isSteer, settled.GetDelivery(), cmp.Or(settled.GetReason(), "Its run has ended."))
}

// Put stores one of the run's rows, with what it means for the session and the turn.
func (run Run) Put(tx *store.Tx, threadID string, row *pb.Row) error {
	if err := session.NoteRow(tx, run.SessionID, row); err != nil {
		return err
	}
	isSubagent := row.GetSubagent() != nil && threadID == ""
	if isSubagent && api.Unfinished(row) {
		if err := run.joinIfWoken(tx, row.GetId()); err != nil {
			return err
		}
	}
	if err := timeline.PutStep(tx, timeline.ID{SessionID: run.SessionID, ThreadID: threadID}, row); err != nil {
		return err
	}
	switch {
	case isDenial(row):
		return run.updateTurn(tx, func(t *pb.Turn, _ bool) { t.Denied = true })
	case isSubagent:
		return run.updateTurn(tx, func(t *pb.Turn, subagents bool) { afterSubagent(t, row.GetState(), subagents) })
	default:
		return nil
	}
}

// joinIfWoken is for a subagent at work. If it had finished, the turn that is in a run has
// given it more, and takes in the run under which its rows are still reported.
func (run Run) joinIfWoken(tx *store.Tx, rowID string) error {
	previous, err := timeline.Find(tx, run.SessionID, rowID)
	if err != nil || api.Unfinished(previous.Row) {
		return sqlite.IfNoRows(err, nil)
	}
	return updateOpen(tx, run.SessionID, func(t *pb.Turn) {
		if t.GetEnd() == nil && !slices.Contains(t.GetRunIds(), run.ID) {
			t.RunIds = slices.Insert(t.RunIds, 0, run.ID)
		}
	})
}
