package codex

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"strings"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// maxThreads bounds the idle threads that a server keeps, at several MiB each.
const maxThreads = 8

var (
	errNoHistory  = errors.New("the thread has no history")
	errUnreadable = errors.New("the thread's history is unreadable")
)

// A thread is a conversation that a server has loaded. The server's lock guards
// its fields, but for the first three, which belong to whoever holds its turn.
type thread struct {
	id       string
	model    string
	settings object

	turn     *turn
	latest   *turn // the last that Codex began
	rules    []string
	mode     pb.PermissionMode
	commands map[itemID]*command // still running
}

// An itemID is unique, unlike the id that the model gives an item.
type itemID struct{ thread, turn, item string }

func (id itemID) key() string { return id.turn + "/" + id.item }

func (th *thread) busy() bool { return th.turn != nil || len(th.commands) > 0 }

// open gives a turn its thread: the session's if Codex still has it, or else a
// new one.
func (s *server) open(ctx context.Context, t *turn, settings object) error {
	if t.spec.GetAgentThreadId() != "" {
		err := s.resume(ctx, t, settings)
		if lost := errors.Is(err, errNoHistory) || errors.Is(err, errUnreadable) && !t.spec.GetHasHistory(); !lost {
			return err
		}
		s.release(t)
	}
	var started openedThread
	if err := s.call(ctx, "thread/start", settings, &started); err != nil {
		return err
	}
	if err := s.claim(ctx, t, started.Thread.ID); err != nil {
		return err
	}
	t.thread.model, t.thread.settings = started.Model, settings
	return nil
}

type openedThread struct {
	Thread         struct{ ID string }
	Model          string
	ApprovalPolicy any
	Sandbox        struct{ Type string }
}

// resume gives a turn the session's thread, loaded with exactly these settings.
func (s *server) resume(ctx context.Context, t *turn, settings object) error {
	if err := s.claim(ctx, t, t.spec.GetAgentThreadId()); err != nil {
		return err
	}
	th := t.thread
	if reflect.DeepEqual(th.settings, settings) {
		return nil
	}
	// Codex ignores new settings for a thread that has a subscriber.
	th.settings = nil
	if err := s.call(ctx, "thread/unsubscribe", object{"threadId": th.id}, nil); err != nil {
		return err
	}
	params := maps.Clone(settings)
	params["threadId"], params["excludeTurns"] = th.id, true
	var resumed openedThread
	switch err := s.call(ctx, "thread/resume", params, &resumed); {
	case err == nil:
	case strings.Contains(err.Error(), "no rollout found"):
		return errNoHistory
	case strings.Contains(err.Error(), "failed to read thread"):
		return fmt.Errorf("%w: %w", errUnreadable, err)
	default:
		return err
	}

	// Reloading has ended the thread's commands without a word.
	s.mu.Lock()
	th.abandonCommands()
	s.mu.Unlock()
	if !resumed.follows(settings) {
		return agent.Refused(title, "it kept this conversation's earlier permissions instead of the session's.")
	}
	th.model, th.settings = resumed.Model, settings
	return nil
}

func (o openedThread) follows(settings object) bool {
	if o.Sandbox.Type == "dangerFullAccess" && settings["sandbox"] != fullAccess {
		return false
	}
	return reflect.DeepEqual(o.ApprovalPolicy, settings["approvalPolicy"])
}

// claim makes a turn the one that a thread's events belong to. It waits for a
// turn that Codex began, which ours would otherwise steer.
func (s *server) claim(ctx context.Context, t *turn, threadID string) error {
	for {
		other := s.tryClaim(t, threadID)
		if other == nil {
			return nil
		}
		select {
		case <-other.ended:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *server) tryClaim(t *turn, threadID string) (other *turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	th := s.threads[threadID]
	if th == nil {
		s.unloadIdleThreads()
		th = &thread{id: threadID, commands: map[itemID]*command{}}
		s.threads[threadID] = th
	}
	if th.turn != nil {
		return th.turn
	}
	th.turn, th.rules, th.mode, t.thread = t, t.spec.GetAllowedRules(), t.spec.GetPermissionMode(), th
	return nil
}

// release takes a turn off a thread that turned out not to exist.
func (s *server) release(t *turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.threads, t.thread.id)
	t.thread = nil
}

// forget drops a session's threads and returns their ids.
func (s *server) forget(sessionID string) (threadIDs []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, th := range s.threads {
		if th.latest != nil && th.latest.run.SessionID() == sessionID && th.turn == nil {
			th.abandonCommands()
			delete(s.threads, id)
			threadIDs = append(threadIDs, id)
		}
	}
	return threadIDs
}

// unloadIdleThreads needs s.mu held. A subagent may need any thread as its way
// to the user.
func (s *server) unloadIdleThreads() {
	for id, th := range s.threads {
		if len(s.threads) >= maxThreads && !th.busy() && !s.subagentsWork() {
			delete(s.threads, id)
			// Sent in order, so it cannot overtake a later resume. Nobody awaits its id.
			s.process.Send(object{"id": "unload", "method": "thread/unsubscribe", "params": object{"threadId": id}})
		}
	}
}
