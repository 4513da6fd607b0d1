package codex

import (
	"cmp"
	"context"
	"strconv"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// Release implements agent.Releaser.
func (a *Adapter) Release(ctx context.Context, _ string, target *pb.AgentTarget, threadID string) (*pb.Launch, error) {
	for _, s := range a.servers.all() {
		if err := s.unload(ctx, threadID); err != nil {
			return nil, err
		}
	}
	var own config
	err := a.servers.use(ctx, target, func(s *server) (err error) {
		own, err = s.readConfig(ctx, target.GetWorkspace())
		if err != nil {
			return err
		}
		return turnsList.do(ctx, s, historyParams{ThreadID: threadID, Limit: 1})
	})
	if isMissing(err) {
		return nil, agent.HistoryDeleted(title)
	}
	if err != nil {
		return nil, err
	}
	// Told nothing, Codex would keep the session's sandbox, or its lack of one.
	sandbox := "sandbox_mode=" + cmp.Or(own.SandboxMode, workspaceWrite)
	if own.Permissions != "" {
		sandbox = "default_permissions=" + strconv.Quote(own.Permissions)
	}
	target, err = a.servers.payers.Target(ctx, target)
	if err != nil {
		return nil, err
	}
	// Its background server would keep the thread's lock after the terminal has closed.
	return program.Launch(target, "resume", "--no-daemon", "--config", sandbox, "--cd", api.WorkingDirectory(target.GetWorkspace()), threadID)
}

// takeOver has every other server let go of a thread. One has it if the project's
// wrapper has changed.
func (a *Adapter) takeOver(ctx context.Context, s *server, threadID string) error {
	for _, other := range a.servers.all() {
		if other != s && other.has(threadID) {
			other.endThreads(ctx, func(th *thread) bool { return th.id == threadID })
			if err := other.unload(ctx, threadID); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *server) has(threadID string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.threads[threadID] != nil
}

// unload returns once the server has given up its lock on an idle thread.
func (s *server) unload(ctx context.Context, threadID string) error {
	closed, stop := s.unloaded.Await(threadID)
	defer stop()
	s.mu.Lock()
	th := s.threads[threadID]
	busy := th != nil && th.busy() || s.stuck[threadID]
	if th != nil && !busy {
		s.drop(th)
	}
	s.mu.Unlock()
	if busy {
		return agent.ErrBusy
	}

	reply, err := threadUnsubscribe.call(ctx, s, threadRef{threadID})
	if s.process.Exited() || reply.Status == "notLoaded" {
		return nil
	}
	if err != nil {
		return err
	}
	return s.awaitUnloaded(ctx, closed)
}

func (s *server) awaitUnloaded(ctx context.Context, closed <-chan struct{}) error {
	select {
	case <-closed:
	case <-s.closed:
	case <-ctx.Done():
	}
	return ctx.Err()
}
