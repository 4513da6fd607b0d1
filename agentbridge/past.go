package agentbridge

import "github.com/homebase/homebase/agentbridge/journal"

// pastRunsKept outlasts a call that was on its way when its run ended.
const pastRunsKept = 1024

// pastRuns remembers the runs that have ended, so that a repeat starts nothing. outbox
// repeats only what it takes for open, so an old run can go once its end is stored.
type pastRuns struct {
	ids   map[string]bool
	order []pastRun
}

type pastRun struct {
	id        string
	lastEvent int64
}

func (p *pastRuns) add(id string, events *journal.Journal) {
	confirmed, latest := events.Numbers()
	p.ids[id], p.order = true, append(p.order, pastRun{id, latest})
	for len(p.order) > pastRunsKept && p.order[0].lastEvent <= confirmed {
		delete(p.ids, p.order[0].id)
		p.order = p.order[1:]
	}
}
