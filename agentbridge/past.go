package agentbridge

import "github.com/homebase/homebase/agentbridge/journal"

// pastIDsKept outlasts a call that was on its way when its run or session ended.
const pastIDsKept = 1024

// pastIDs remembers runs or sessions that have ended, so that a repeat starts nothing.
// outbox repeats only what it takes for open, so an old id can go once its end is stored.
type pastIDs struct {
	ids   map[string]bool
	order []pastID
}

type pastID struct {
	id        string
	lastEvent int64
}

func (p *pastIDs) add(id string, events *journal.Journal) {
	if p.ids == nil {
		p.ids = map[string]bool{}
	}
	confirmed, latest := events.Numbers()
	p.ids[id] = true
	p.order = append(p.order, pastID{id, latest})
	for len(p.order) > pastIDsKept && p.order[0].lastEvent <= confirmed {
		delete(p.ids, p.order[0].id)
		p.order = p.order[1:]
	}
}
