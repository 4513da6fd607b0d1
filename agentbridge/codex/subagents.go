package codex

import (
	"cmp"
	"context"
	"path"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// Everything in this file needs server.mu held.

// maxOrphanEvents bounds what is kept of an orphan.
const maxOrphanEvents = 1000

// A subagent links a thread to its parent. Its row is in the background during each of its
// turns, and has that turn's outcome afterwards.
type subagent struct {
	parent     *thread
	parentTurn *turn // the one that last gave it work

	run, timeline *agent.Run // of its row, and of its own rows
	key           string
	row           *pb.Row
}

// An orphan is a thread that works and that no parent has named yet.
type orphan struct {
	rootTurnID string
	events     []*message
}

func (sub *subagent) put(state pb.RowState) { sub.run.Put(sub.key, state, sub.row) }

func (th *thread) root() *thread {
	for th.subagent != nil {
		th = th.subagent.parent
	}
	return th
}

// tree returns a thread and then all its descendants.
func (th *thread) tree() []*thread {
	threads := []*thread{th}
	for _, child := range th.children {
		threads = append(threads, child.tree()...)
	}
	return threads
}

// notifyOrphan keeps a subagent's first events until its parent names it.
func (s *server) notifyOrphan(m *message) {
	threadID := m.Params.ThreadID
	if s.orphans[threadID] == nil && m.Method == turnStarted {
		s.orphans[threadID] = &orphan{rootTurnID: m.Params.Turn.RootTurnID}
	}
	o := s.orphans[threadID]
	if o == nil || len(o.events) >= maxOrphanEvents {
		return
	}
	o.events = append(o.events, m)
	for _, th := range s.sessionThreads() {
		t := th.latest
		if t == nil || !t.stopping {
			continue
		}
		adopted := s.adoptOrphans(t)
		if adopted {
			go s.stopOrForce(context.Background(), th, func(ctx context.Context) error { return s.stopSubagents(ctx, th, t) })
		}
	}
}

// adoptOrphans is for a turn that is stopped, which never names a subagent that it was
// just starting.
func (s *server) adoptOrphans(t *turn) (adopted bool) {
	for threadID, o := range s.orphans {
		if o.rootTurnID == t.id && t.id != "" {
			s.adopt(t, item{AgentThreadID: threadID})
			adopted = true
		}
	}
	return adopted
}

// adopt takes the unknown threads that a turn's item names as its subagents. That
// includes those that an earlier server started.
func (s *server) adopt(t *turn, it item) {
	for _, threadID := range it.namedThreads() {
		if s.threads[threadID] != nil {
			continue
		}
		sub := &subagent{parent: t.thread, run: t.run, key: "subagent/" + threadID}
		sub.timeline = t.run.Thread(sub.key)
		_, name := path.Split(it.AgentPath)
		sub.row = agent.SubagentRow(sub.timeline, cmp.Or(name, agent.FirstLine(it.Prompt), "Subagent"), it.Prompt)

		th := s.addThread(threadID, sub)
		sub.parent.children = append(sub.parent.children, th)
		if it.spawns() {
			th.openSubagentTurn()
		}
		if o := s.orphans[threadID]; o != nil {
			delete(s.orphans, threadID)
			for _, m := range o.events {
				s.notifyThread(th, m)
			}
		}
	}
}

func (th *thread) openSubagentTurn() {
	sub := th.subagent
	th.turn = newTurn(nil, sub.timeline)
	th.turn.thread = th
	sub.parentTurn = sub.parent.latest
	sub.put(agent.Background)
}
