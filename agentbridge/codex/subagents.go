package codex

import (
	"cmp"
	"path"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// maxEarlyEvents bounds what is kept of a thread that no parent has named yet.
const maxEarlyEvents = 1000

// A subagent is what makes a thread another's helper. Its row is unfinished during
// each of its turns. The server's lock guards it.
type subagent struct {
	parent *thread
	// asker is the parent's turn that last gave it work.
	asker *turn

	run, timeline *agent.Run // of its row, and of its own rows
	key           string
	row           *pb.Row
}

// The methods here need s.mu held.

func (sub *subagent) put(state pb.RowState) { sub.run.Put(sub.key, state, sub.row) }

func (th *thread) root() *thread {
	for th.subagent != nil {
		th = th.subagent.parent
	}
	return th
}

// A stray is a thread that works and that no parent has named yet.
type stray struct {
	rootTurnID string
	events     [][]byte
}

// keepEarly keeps a subagent's first events, which come before its parent names it.
func (s *server) keepEarly(l *line, raw []byte) {
	threadID := l.Params.ThreadID
	if s.strays[threadID] == nil && l.Method == "turn/started" {
		s.strays[threadID] = &stray{rootTurnID: l.Params.Turn.RootTurnID}
	}
	found := s.strays[threadID]
	if found == nil || len(found.events) >= maxEarlyEvents {
		return
	}
	found.events = append(found.events, raw)
	for _, th := range s.sessionThreads() {
		if t := th.latest; t != nil && t.stopping && s.adoptStrays(t) {
			go s.stopLateSubagents(t)
		}
	}
}

// adoptStrays is for a turn that is stopped, which never names a subagent that it was
// just starting.
func (s *server) adoptStrays(t *turn) (adopted bool) {
	for threadID, found := range s.strays {
		if found.rootTurnID == t.id && t.id != "" {
			s.adopt(t, item{AgentThreadID: threadID})
			adopted = true
		}
	}
	return adopted
}

// spawns reports whether an item starts a subagent, whose row then stands for it.
func (it item) spawns() bool {
	return it.Type == "collabAgentToolCall" && it.Tool == "spawnAgent" || it.Type == "subAgentActivity" && it.Kind == "started"
}

// adopt takes the unknown threads that a turn's item names as its subagents. That
// includes those that an earlier server started.
func (s *server) adopt(asker *turn, it item) {
	for _, threadID := range append(it.ReceiverThreadIDs, it.AgentThreadID) {
		if threadID == "" || s.threads[threadID] != nil {
			continue
		}
		sub := &subagent{parent: asker.thread, run: asker.run, key: "subagent/" + threadID}
		sub.timeline = asker.run.Thread(sub.key)
		_, name := path.Split(it.AgentPath)
		sub.row = agent.SubagentRow(sub.timeline, cmp.Or(name, agent.FirstLine(it.Prompt), "Subagent"), it.Prompt)

		th := &thread{id: threadID, subagent: sub, commands: map[itemID]*command{}}
		s.threads[threadID], sub.parent.children = th, append(sub.parent.children, th)
		if it.spawns() {
			th.assign()
		}
		if found := s.strays[threadID]; found != nil {
			delete(s.strays, threadID)
			s.catchUp(th, found.events)
		}
	}
}

func (s *server) catchUp(th *thread, events [][]byte) {
	for _, raw := range events {
		l := new(line)
		agent.Decode(raw, l)
		s.notifyThread(th, l, raw)
	}
}

// assign opens a subagent's next turn.
func (th *thread) assign() {
	sub := th.subagent
	th.turn, sub.asker = newTurn(nil, sub.timeline), sub.parent.latest
	th.turn.thread = th
	sub.put(agent.Background)
}
