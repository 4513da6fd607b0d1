package codex

import (
	"cmp"
	"context"
	"time"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// aggregateTimeout is how long a killed command gets to report its output.
const aggregateTimeout = time.Second

func (s *server) stop(ctx context.Context, t *turn) error {
	s.mu.Lock()
	t.stopping = true
	s.adoptStrays(t)
	s.mu.Unlock()
	// An interrupt that comes before the turn has started is refused.
	select {
	case <-t.started:
		// If this fails because the turn has just ended, so much the better.
		_ = s.call(ctx, "turn/interrupt", object{"threadId": t.thread.id, "turnId": t.announcedID}, nil)
	case <-t.ended:
	case <-ctx.Done():
	}
	select {
	case <-t.ended:
		return cmp.Or(s.stopSubagents(ctx, t.thread, t), s.killCommands(ctx, t))
	case <-ctx.Done():
		return ctx.Err()
	}
}

// killCommands ends what an interrupt leaves running, but for the commands of
// earlier turns.
func (s *server) killCommands(ctx context.Context, t *turn) error {
	var running struct{ Data []terminal }
	// Without the list there is nothing to terminate, and the rows still end below.
	_ = s.call(ctx, "thread/backgroundTerminals/list", object{"threadId": t.thread.id}, &running)
	for _, terminal := range running.Data {
		c := s.commandOf(t, terminal)
		if c.turn != t {
			continue
		}
		// It may have just ended by itself.
		_ = s.call(ctx, "thread/backgroundTerminals/terminate", object{"threadId": t.thread.id, "processId": terminal.ProcessID}, nil)
		s.process.KillCommands(threadVariable+"="+t.thread.id, itemVariable+"="+terminal.ItemID)
		select {
		case <-c.gone: // With its aggregate.
		case <-time.After(aggregateTimeout):
		}
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range t.thread.commands {
		if c.turn == t {
			c.close(agent.Interrupted, item{})
		}
	}
	return ctx.Err()
}

// commandOf takes a terminal that has no row yet as the turn's, because Codex
// announces a command only after its first 150 ms.
func (s *server) commandOf(t *turn, terminal terminal) *command {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, c := range t.thread.commands {
		if id.item == terminal.ItemID {
			return c
		}
	}
	row := agent.CommandRow(&pb.Command{CommandLine: terminal.Command, Directory: terminal.Cwd})
	return t.openCommand(itemID{t.thread.id, t.id, terminal.ItemID}, row)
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

func (s *server) stopLateSubagents(t *turn) {
	s.stopOrForce(context.Background(), t.thread, func(ctx context.Context) error { return s.stopSubagents(ctx, t.thread, t) })
}

// unloadSubagents comes before a thread's settings change. One that stayed loaded would
// keep the old permissions.
func (s *server) unloadSubagents(ctx context.Context, th *thread) error {
	if err := s.stopSubagents(ctx, th, nil); err != nil {
		return err
	}
	s.mu.Lock()
	subagents := th.family()[1:]
	for _, child := range th.children {
		s.drop(child) // All at once, since each takes a second.
	}
	th.children = nil
	s.mu.Unlock()
	for _, member := range subagents {
		if err := s.unload(ctx, member.id); err != nil {
			return err
		}
	}
	return nil
}
