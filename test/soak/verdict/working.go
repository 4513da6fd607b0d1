package verdict

import (
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/soak/record"
)

// NothingStaysWorking checks that every turn, run, command, request and output has ended in a
// stated outcome, runs in their order, that every checkout was finished and set up, and that
// nothing was awaited in vain on the way: not the end of a run after a fault, nor the exit of
// every process after the mesh's.
func NothingStaysWorking(r *record.Record) Verdict {
	v := &Verdict{Promise: "Nothing stays working", Unit: "runs"}
	for _, hang := range r.Hangs {
		v.breach("waited in vain from %s", hang)
	}
	for _, fault := range r.Faults {
		if fault.Survivors > 0 {
			v.breach("without %s, `down` returned while %d processes ran", fault.Target, fault.Survivors)
		}
	}
	for _, checkout := range r.Checkouts {
		if checkout.SetUpSaw != record.Tree || checkout.Remains > 0 {
			v.breach("the set-up of %s saw %q, and %d processes of its checkout still ran", checkout.Branch, checkout.SetUpSaw, checkout.Remains)
		}
	}
	for _, s := range r.Sessions {
		if len(s.Remains) > 0 {
			v.breach("%s left %q", s.Title, s.Remains)
		}
	}
	for _, s := range kept(r) {
		if s.Working || slices.ContainsFunc(s.Queue, func(m *pb.Message) bool { return m.GetState() == pb.MessageState_MESSAGE_STATE_DISPATCHING }) {
			v.breach("%s is still working", s.Title)
		}
		for _, row := range s.Rows {
			if record.Unsettled(row) || row.GetState() == pb.RowState_ROW_STATE_UNSPECIFIED {
				v.breach("%s has a row that never ended: %v", s.Title, row)
			}
		}
		v.endInOrder(s)
		v.turnsAgree(s)
		for _, run := range runsOf(s) {
			v.Checked++
			if len(run.ends) != 1 {
				v.breach("run %s of %s has %d ends", run.id, s.Title, len(run.ends))
			} else if end := run.ends[0]; !run.succeeded() && (end.GetOutcome() == 0 || end.GetReason() == "" || end.GetMessage() == "") {
				v.breach("run %s of %s ended without saying how: %v", run.id, s.Title, end)
			}
		}
	}
	return v.done()
}

// turnsAgree checks that every turn has ended as its last run did, and that every message
// which began a run has one turn.
func (v *Verdict) turnsAgree(s *record.Session) {
	ends := map[string]*pb.RunEnd{} // by run
	for _, row := range s.Rows {
		if row.GetRunEnd() != nil {
			ends[row.GetRunId()] = row.GetRunEnd()
		}
		began := func(t *pb.Turn) bool {
			return t.GetMessageId() == row.GetId() && slices.Contains(t.GetRunIds(), row.GetRunId())
		}
		if message := row.GetUserMessage(); message != nil && !message.GetSteered() && !slices.ContainsFunc(s.Turns, began) {
			v.breach("message %s of %s has no turn", row.GetId(), s.Title)
		}
	}
	for _, t := range s.Turns {
		last := t.GetRunIds()[len(t.GetRunIds())-1]
		if t.GetEndedAt() == nil || !proto.Equal(t.GetEnd(), ends[last]) {
			v.breach("turn %s of %s did not end with its run: %v", t.GetId(), s.Title, t)
		}
	}
}

// endInOrder checks that no run begins in the timeline before the one before it has ended.
func (v *Verdict) endInOrder(s *record.Session) {
	ended := map[string]bool{}
	var open string
	for _, row := range s.Rows {
		id := row.GetRunId()
		if ended[id] {
			continue // Its background work may add rows.
		}
		if open != "" && open != id {
			v.breach("run %s of %s began before run %s had ended", id, s.Title, open)
			return
		}
		open = id
		if row.GetRunEnd() != nil {
			open, ended[id] = "", true
		}
	}
}
