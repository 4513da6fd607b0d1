package codex

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/wait"
)

// Sessions share a server, so work that does not stop when asked is ended with as little
// force as will do:
//
//  1. Its thread is archived, which closes it, and then unarchived.
//  2. If that fails too, the thread is stuck. Its commands are killed and its requests
//     refused, and the server is killed once its other work has ended.
//  3. The server is killed at once only if it answers nothing, or if a stuck thread goes on
//     to use a tool.

var (
	errHung = fault.RunFailed.Because(reason.AgentUnresponsive,
		"Codex stopped answering, so Homebase ended its process. The next message starts a new one.")
	errRunaway = fault.RunFailed.Because(reason.AgentUnresponsive,
		"Another session went on working after it was stopped, so Homebase ended the Codex process that both used. The next message starts a new one.")
	errStuck = fault.RunFailed.Because(reason.AgentUnresponsive,
		"Codex would not stop this conversation. It can go on once the work of your other Codex sessions has ended, background commands included.")
)

// toolItems are the kinds of item with which a thread can change something.
var toolItems = []string{"commandExecution", "fileChange", "mcpToolCall", "collabAgentToolCall", "subAgentActivity"}

// withStopTimeout returns the context for one step of a stop, which outlasts ctx.
func (s *server) withStopTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	return s.process.Patience(context.WithoutCancel(ctx), agent.StopTimeout)
}

// stopOrForce runs an orderly stop of a thread's work. If that fails or takes too long, it
// ends all the work of that thread's session.
func (s *server) stopOrForce(ctx context.Context, th *thread, stop func(context.Context) error) {
	ctx, cancel := s.withStopTimeout(ctx)
	defer cancel()
	responsive := make(chan bool, 1)
	go func() { responsive <- s.ping(ctx) }()
	err := stop(ctx)
	switch {
	case err == nil:
	case <-responsive:
		s.closeByForce(ctx, th)
	default:
		s.kill(errHung)
	}
}

// ping reports whether the server responds, or exits, before ctx ends.
func (s *server) ping(ctx context.Context) bool {
	return !errors.Is(threadsLoaded.do(ctx, s, none{}), context.Canceled)
}

// endIfHung keeps a hung server from being handed the next run as well.
func (s *server) endIfHung(ctx context.Context) {
	ctx, cancel := s.withStopTimeout(ctx)
	defer cancel()
	if s.ping(ctx) {
		return
	}
	select {
	case <-s.ready:
		s.kill(errHung)
	default:
		s.process.DismissWithin(exitTimeout) // It has no work, and it refreshes an old sign-in before it answers.
	}
}

func (s *server) closeByForce(ctx context.Context, th *thread) {
	s.mu.Lock()
	threads := th.root().tree()
	s.mu.Unlock()

	archiving, cancel := s.withStopTimeout(ctx)
	defer cancel()
	// Codex archives the subagents with it.
	err := threadArchive.do(archiving, s, threadRef{threads[0].id})
	closed := err == nil && s.noneLoaded(archiving, threads)
	slog.WarnContext(ctx, "a Codex thread did not stop when asked", "closed", closed)

	s.mu.Lock()
	for _, th := range threads {
		s.withdrawAll(th.id)
		if !closed && th.turn != nil {
			s.stuck[th.id] = true
		}
	}
	s.drop(threads[0])
	s.mu.Unlock()
	for _, th := range threads {
		s.process.KillCommands(threadVariable + "=" + th.id)
	}
	if err != nil {
		return
	}
	restoring, cancel := s.withStopTimeout(ctx)
	defer cancel()
	for _, th := range threads {
		// If this fails, the next resume does it.
		_ = threadUnarchive.do(restoring, s, threadRef{th.id})
	}
}

func (s *server) noneLoaded(ctx context.Context, threads []*thread) bool {
	loaded, err := threadsLoaded.call(ctx, s, none{})
	return err == nil && !slices.ContainsFunc(threads, func(th *thread) bool { return slices.Contains(loaded.Data, th.id) })
}

// watchStuck is given the notifications about a stuck thread. It needs server.mu held.
func (s *server) watchStuck(m *message) {
	switch {
	case m.Method == turnCompleted:
		s.unsubscribe(m.Params.ThreadID)
	case m.Method == threadClosed:
		delete(s.stuck, m.Params.ThreadID)
	case m.Method == itemStarted && slices.Contains(toolItems, m.Params.Item.Type):
		go s.kill(errRunaway)
	}
}

func (s *server) isStuck(threadID string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stuck[threadID]
}

func (s *server) hasStuckThread() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.stuck) > 0
}

// awaitUnstuck returns once no server is left with a stuck thread's lock.
func (a *Adapter) awaitUnstuck(ctx context.Context, threadID string, run *agent.Run) error {
	for _, s := range a.servers.all() {
		if s.isStuck(threadID) {
			run.Retrying(errStuck.Message)
		}
		for s.isStuck(threadID) && !s.process.Exited() {
			if err := wait.Sleep(ctx, stuckPoll); err != nil {
				return err
			}
		}
	}
	return nil
}
