package codex

import (
	"cmp"
	"context"
	"time"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/wait"
)

// aggregateTimeout is how long a killed command gets to report its output.
const aggregateTimeout = time.Second

// stop ends a turn with its subagents and commands.
func (s *server) stop(ctx context.Context, t *turn) error {
	s.mu.Lock()
	t.stopping = true
	s.adoptOrphans(t)
	s.mu.Unlock()
	// An interrupt that comes before the turn has started is refused.
	select {
	case <-t.started:
		// If this fails because the turn has just ended, so much the better.
		_ = turnInterrupt.do(ctx, s, turnInterruptParams{t.thread.id, t.announcedID})
	case <-t.ended:
	case <-ctx.Done():
	}
	if err := wait.For(ctx, t.ended); err != nil {
		return err
	}
	err := s.stopSubagents(ctx, t.thread, t)
	s.killCommands(ctx, t)
	return cmp.Or(err, ctx.Err())
}

// killCommands ends what an interrupt leaves running, but for the commands of
// earlier turns.
func (s *server) killCommands(ctx context.Context, t *turn) {
	// Without the list there is nothing to terminate, and the rows still end below.
	running, _ := terminalsList.call(ctx, s, threadRef{t.thread.id})
	for _, terminal := range running.Data {
		c := s.commandOf(t, terminal)
		if c.turn != t {
			continue
		}
		// It may have just ended by itself.
		_ = terminalTerminate.do(ctx, s, terminateParams{t.thread.id, terminal.ProcessID})
		s.process.KillCommands(threadVariable+"="+t.thread.id, itemVariable+"="+terminal.ItemID)
		select {
		case <-c.closed: // With its aggregate.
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
	return t.openCommand(t.itemID(terminal.ItemID), row)
}

// stopSubagents stops a thread's subagents with their commands: those that work for
// one turn, or all of them if that is nil.
func (s *server) stopSubagents(ctx context.Context, th *thread, parentTurn *turn) error {
	var turns []*turn
	s.mu.Lock()
	for _, child := range th.children {
		t := cmp.Or(child.turn, child.latest)
		if t != nil && child.busy() && (parentTurn == nil || parentTurn == child.subagent.parentTurn) {
			turns = append(turns, t)
		}
	}
	s.mu.Unlock()
	for _, t := range turns {
		if err := s.stop(ctx, t); err != nil {
			return err
		}
		if err := s.stopBackgroundWork(ctx, t.thread); err != nil {
			return err
		}
	}
	return nil
}

// stopBackgroundWork ends all of a thread's subagents and commands.
func (s *server) stopBackgroundWork(ctx context.Context, th *thread) error {
	err := s.stopSubagents(ctx, th, nil)
	s.killThreadCommands(ctx, th)
	return err
}

func (s *server) killThreadCommands(ctx context.Context, th *thread) {
	s.mu.Lock()
	th.abandonCommands()
	s.mu.Unlock()
	// This fails only if the server is gone, and its commands with it.
	_ = terminalsClean.do(ctx, s, threadRef{th.id})
	s.process.KillCommands(threadVariable + "=" + th.id)
}

// unloadSubagents comes before a thread's settings change. One that stayed loaded would
// keep the old permissions.
func (s *server) unloadSubagents(ctx context.Context, th *thread) error {
	if err := s.stopSubagents(ctx, th, nil); err != nil {
		return err
	}
	s.mu.Lock()
	descendants := th.tree()[1:]
	for _, child := range th.children {
		s.drop(child) // All at once, since each takes a second.
	}
	th.children = nil
	s.mu.Unlock()
	for _, descendant := range descendants {
		if err := s.unload(ctx, descendant.id); err != nil {
			return err
		}
	}
	return nil
}
