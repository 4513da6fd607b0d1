// Package verdict judges a record, with one checker for each of Homebase's promises.
package verdict

import (
	"fmt"
	"slices"
	"strings"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/soak/record"
)

// A Verdict is what became of one promise.
type Verdict struct {
	Promise string
	// Checked counts the things that were looked at, which Unit names.
	Checked  int
	Unit     string
	Breaches []string
}

// Judge returns a verdict for each promise, in their order.
func Judge(r *record.Record) []Verdict {
	return []Verdict{
		AReceiptMeansStored(r), ARunningTurnSurvives(r), NothingStaysWorking(r), OutputIsHonest(r),
		EveryDeviceSeesTheSameTimeline(r), OneRuleForEveryCaller(r), NobodyElseGetsIn(r), DeletedMeansErased(r),
	}
}

func (v *Verdict) breach(format string, args ...any) {
	v.Breaches = append(v.Breaches, fmt.Sprintf(format, args...))
}

// done refuses to pass a promise that was never put to the test.
func (v *Verdict) done() Verdict {
	if v.Checked == 0 {
		v.breach("there were no %s to check", v.Unit)
	}
	return *v
}

// kept returns the sessions that were not deleted.
func kept(r *record.Record) []*record.Session {
	return slices.DeleteFunc(slices.Clone(r.Sessions), func(s *record.Session) bool { return s.Deleted })
}

// A run is one run's part of a timeline.
type run struct {
	id   string
	rows []*pb.Row
	// messages are those that reached it.
	messages []*record.Message
	ends     []*pb.RunEnd
	// It lay within these times, if it had a message and an end.
	from, to time.Time
}

func runsOf(s *record.Session) (runs []*run) {
	var lastEnd time.Time
	for _, row := range s.Rows {
		i := slices.IndexFunc(runs, func(r *run) bool { return r.id == row.GetRunId() })
		if i < 0 {
			i, runs = len(runs), append(runs, &run{id: row.GetRunId(), from: lastEnd})
		}
		r := runs[i]
		r.rows = append(r.rows, row)
		if m := messageOf(s, row.GetUserMessage().GetText()); m != nil {
			r.messages = append(r.messages, m)
			if len(r.messages) == 1 && m.Submitted.After(r.from) {
				r.from = m.Submitted
			}
		}
		if end := row.GetRunEnd(); end != nil {
			lastEnd = row.GetCreatedAt().AsTime()
			r.ends, r.to = append(r.ends, end), lastEnd
		}
	}
	return runs
}

func (r *run) succeeded() bool {
	return len(r.ends) > 0 && r.ends[0].GetOutcome() == pb.RunOutcome_RUN_OUTCOME_SUCCEEDED
}

// met reports whether a fault of some sort overlapped the run.
func (r *run) met(faults []record.Fault, sort func(record.Fault) bool) bool {
	return slices.ContainsFunc(faults, func(f record.Fault) bool { return sort(f) && f.Began.Before(r.to) && f.Ended.After(r.from) })
}

func messageOf(s *record.Session, prompt string) *record.Message {
	if i := slices.IndexFunc(s.Messages, func(m *record.Message) bool { return m.Prompt == prompt }); i >= 0 {
		return s.Messages[i]
	}
	return nil
}

func commandOf(s *record.Session, row *pb.Row) *record.Command {
	for _, m := range s.Messages {
		if m.Command != nil && strings.Contains(row.GetCommand().GetCommandLine(), m.Command.Line()) {
			return m.Command
		}
	}
	return nil
}
