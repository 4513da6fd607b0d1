package codex

import (
	"context"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// A subagent is a thread that Codex started. Its first events may come before its
// parent names it. The server's lock guards it.
type subagent struct {
	turnID   string
	finished bool

	// Set once the parent has named it.
	parent *turn
	key    string
	row    *pb.Row
}

// The methods here need s.mu held, but for stopSubagents.

func (s *server) subagent(threadID string) *subagent {
	if s.subagents[threadID] == nil {
		s.subagents[threadID] = new(subagent)
	}
	return s.subagents[threadID]
}

// adopt gives a subagent that a parent's item has started the item's row, which
// then lasts as long as its work.
func (s *server) adopt(parent *turn, it item, raw []byte) (adopted bool) {
	var threadID string
	switch {
	case it.Type == "collabAgentToolCall" && it.Tool == "spawnAgent" && len(it.ReceiverThreadIDs) > 0:
		threadID = it.ReceiverThreadIDs[0]
	case it.Type == "subAgentActivity" && it.Kind == "started":
		threadID = it.AgentThreadID
	default:
		return false
	}
	sub := s.subagent(threadID)
	if sub.finished || parent.stopping {
		return false
	}
	sub.parent, sub.key, sub.row = parent, itemID{turn: parent.id, item: it.ID}.key(), it.row(raw)
	parent.run.Put(sub.key, agent.Background, sub.row)
	return true
}

func (sub *subagent) finish(state pb.RowState) {
	if sub.parent != nil {
		sub.parent.run.Put(sub.key, state, sub.row)
	}
	*sub = subagent{finished: true}
}

func (s *server) subagentsWork() bool {
	for _, sub := range s.subagents {
		if !sub.finished {
			return true
		}
	}
	return false
}

// stopSubagents stops those whose parent matches, with their commands.
func (s *server) stopSubagents(ctx context.Context, match func(parent *turn) bool) {
	turns := map[string]string{}
	s.mu.Lock()
	for threadID, sub := range s.subagents {
		if sub.parent != nil && match(sub.parent) {
			turns[threadID] = sub.turnID
			sub.finish(agent.Interrupted)
		}
	}
	s.mu.Unlock()
	for threadID, turnID := range turns {
		// It may have just ended by itself.
		_ = s.call(ctx, "turn/interrupt", object{"threadId": threadID, "turnId": turnID}, nil)
		s.killThreadCommands(ctx, threadID)
	}
}

func (s *server) killThreadCommands(ctx context.Context, threadID string) {
	// This fails only if the server is gone, and its commands with it.
	_ = s.call(ctx, "thread/backgroundTerminals/clean", object{"threadId": threadID}, nil)
	s.process.KillCommands(threadVariable + "=" + threadID)
}
