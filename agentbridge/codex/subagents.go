package codex

import (
	"cmp"
	"context"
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

// The methods here need s.mu held, but for stopSubagents and killThreadCommands.

func (sub *subagent) put(state pb.RowState) { sub.run.Put(sub.key, state, sub.row) }

func (th *thread) root() *thread {
	for th.subagent != nil {
		th = th.subagent.parent
	}
	return th
}

// keepEarly keeps a subagent's first events, which come before its parent names it.
func (s *server) keepEarly(l *line, raw []byte) {
	early, working := s.early[l.Params.ThreadID]
	if (working || l.Method == "turn/started") && len(early) < maxEarlyEvents {
		s.early[l.Params.ThreadID] = append(early, raw)
	}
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
		for _, raw := range s.early[threadID] {
			l := new(line)
			agent.Decode(raw, l)
			s.notifyThread(th, l, raw)
		}
		delete(s.early, threadID)
	}
}

// assign opens a subagent's next turn.
func (th *thread) assign() {
	sub := th.subagent
	th.turn, sub.asker = newTurn(nil, sub.timeline), sub.parent.latest
	th.turn.thread = th
	sub.put(agent.Background)
}

// stopSubagents stops a thread's subagents with their commands: those that work for
// one turn, or all of them if that is nil.
func (s *server) stopSubagents(ctx context.Context, th *thread, asker *turn) error {
	var turns []*turn
	s.mu.Lock()
	for _, child := range th.children {
		if t := cmp.Or(child.turn, child.latest); t != nil && child.busy() && (asker == nil || asker == child.subagent.asker) {
			turns = append(turns, t)
		}
	}
	s.mu.Unlock()
	for _, t := range turns {
		if err := cmp.Or(s.stop(ctx, t), s.stopSubagents(ctx, t.thread, nil)); err != nil {
			return err
		}
		s.killThreadCommands(ctx, t.thread)
	}
	return nil
}

func (s *server) killThreadCommands(ctx context.Context, th *thread) {
	s.mu.Lock()
	th.abandonCommands()
	s.mu.Unlock()
	// This fails only if the server is gone, and its commands with it.
	_ = s.call(ctx, "thread/backgroundTerminals/clean", object{"threadId": th.id}, nil)
	s.process.KillCommands(threadVariable + "=" + th.id)
}
