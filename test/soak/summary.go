package main

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/homebase/homebase/test/soak/faults"
	"github.com/homebase/homebase/test/soak/record"
	"github.com/homebase/homebase/test/soak/verdict"
)

func summarize(to io.Writer, r *record.Record) error {
	table := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Seed %d\n\nFault\tCount\tWith work in flight\n", r.Seed)
	all, inFlight, points := map[string]int{}, map[string]int{}, map[string]bool{}
	for _, fault := range r.Faults {
		for _, kind := range []string{fault.Kind, "all"} {
			all[kind]++
			inFlight[kind] += min(fault.Working, 1)
		}
		if fault.Kind == record.Crash {
			points[fault.Target] = true
		}
	}
	for _, kind := range append(record.Kinds(), "all") {
		fmt.Fprintf(table, "%s\t%d\t%d\n", kind, all[kind], inFlight[kind])
	}
	fmt.Fprintf(table, "\n%d of %d crash points reached. %s\n\nPromise\tChecked\tVerdict\n", len(points), len(faults.Points()), census(r))
	for i, v := range verdict.Judge(r) {
		outcome := "kept"
		if len(v.Breaches) > 0 {
			outcome = fmt.Sprint("BROKEN ", len(v.Breaches), " times")
		}
		fmt.Fprintf(table, "%d. %s\t%d %s\t%s\n", i+1, v.Promise, v.Checked, v.Unit, outcome)
	}
	return table.Flush()
}

func census(r *record.Record) string {
	var deleted, messages, unanswered, doubted int
	for _, s := range r.Sessions {
		if s.Deleted {
			deleted++
		}
		for _, m := range s.Messages {
			messages++
			unanswered += 1 - min(len(m.Receipts), 1)
			doubted += min(m.Doubted, 1)
		}
	}
	return fmt.Sprintf("%d sessions, %d of them deleted. %d messages, %d with no receipt and %d shown as uncertain.",
		len(r.Sessions), deleted, messages, unanswered, doubted)
}
