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

// stopOrForce gives an orderly stop of a thread's work its time, and then ends all the
// work of that thread's session.
func (s *server) stopOrForce(ctx context.Context, th *thread, stop func(context.Context) error) {
	patient, cancel := s.process.Patience(ctx, agent.StopTimeout)
	defer cancel()
	answered := make(chan bool, 1)
	go func() { answered <- s.answers(patient) }()
	switch err := stop(patient); {
	case err == nil:
	case <-answered:
		s.closeByForce(ctx, th)
	default:
		s.kill(errHung)
	}
}

func (s *server) answers(ctx context.Context) bool {
	return !errors.Is(s.call(ctx, "thread/loaded/list", object{}, nil), context.Canceled)
}

// endIfHung keeps a hung server from being handed the next run as well.
func (s *server) endIfHung(ctx context.Context) {
	ctx, cancel := s.process.Patience(ctx, agent.StopTimeout)
	defer cancel()
	if s.answers(ctx) {
		return
	}
	select {
	case <-s.ready:
		s.kill(errHung)
	default:
		s.dismiss() // It has no work, and it refreshes an old sign-in before it answers.
	}
}

func (s *server) closeByForce(ctx context.Context, th *thread) {
	s.mu.Lock()
	family := th.root().family()
	s.mu.Unlock()

	archiving, cancel := s.process.Patience(ctx, agent.StopTimeout)
	defer cancel()
	// Codex archives the subagents with it.
	err := s.call(archiving, "thread/archive", threadParams{family[0].id}, nil)
	closed := err == nil && s.noneLoaded(archiving, family)
	slog.WarnContext(ctx, "a Codex thread did not stop when asked", "closed", closed)

	s.mu.Lock()
	for _, member := range family {
		s.withdraw(func(_ string, request asking) bool { return request.threadID == member.id })
		if !closed && member.turn != nil {
			s.stuck[member.id] = true
		}
	}
	s.drop(family[0])
	s.mu.Unlock()
	for _, member := range family {
		s.process.KillCommands(threadVariable + "=" + member.id)
	}
	if err != nil {
		return
	}
	restoring, cancel := s.process.Patience(ctx, agent.StopTimeout)
	defer cancel()
	for _, member := range family {
		// If this fails, the next resume does it.
		_ = s.call(restoring, "thread/unarchive", threadParams{member.id}, nil)
	}
}

func (s *server) noneLoaded(ctx context.Context, threads []*thread) bool {
	var loaded struct{ Data []string }
	err := s.call(ctx, "thread/loaded/list", object{}, &loaded)
	return err == nil && !slices.ContainsFunc(threads, func(th *thread) bool { return slices.Contains(loaded.Data, th.id) })
}

// watchStuck is given the notifications about a stuck thread. It needs s.mu held.
func (s *server) watchStuck(l *line) {
	switch {
	case l.Method == "turn/completed":
		s.unsubscribe(l.Params.ThreadID)
	case l.Method == "thread/closed":
		delete(s.stuck, l.Params.ThreadID)
	case l.Method == "item/started" && slices.Contains(toolItems, l.Params.Item.Type):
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
