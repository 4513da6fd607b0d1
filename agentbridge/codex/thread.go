package codex

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/wait"
)

// maxThreads bounds the idle threads that a server keeps, at several MiB each.
const maxThreads = 8

var (
	errNoHistory  = errors.New("the thread has no history")
	errUnreadable = errors.New("the thread's history is unreadable")
	errDropped    = errors.New("the conversation was closed")
)

// A thread is a conversation that a server has loaded. The server's lock guards
// its fields, but for the first three, which belong to whoever holds its turn.
type thread struct {
	id       string
	model    string
	settings settings

	turn     *turn
	latest   *turn       // the last that Codex began
	spec     *pb.RunSpec // the settings in force; nil for a subagent
	rules    []string
	advice   string              // of its settings
	commands map[itemID]*command // still running
	subagent *subagent           // nil for a session's own thread
	children []*thread
	// namedSandbox is its sandbox, for as long as Codex knows that by our profile's name.
	namedSandbox object
	tokens       tokens // the total at the last report
}

// An itemID is unique, unlike the id that the model gives an item.
type itemID struct{ thread, turn, item string }

func (id itemID) key() string { return id.turn + "/" + id.item }

func (th *thread) busy() bool { return th.turn != nil || th.worksInBackground() }

// family returns a thread and all its subagents. It needs the server's lock held.
func (th *thread) family() []*thread {
	members := []*thread{th}
	for _, child := range th.children {
		members = append(members, child.family()...)
	}
	return members
}

func (th *thread) worksInBackground() bool {
	return len(th.commands) > 0 || slices.ContainsFunc(th.children, (*thread).busy)
}

// open gives a turn its thread: the session's if Codex still has it, or else a
// new one.
func (s *server) open(ctx context.Context, t *turn, chosen settings) error {
	if t.spec.GetAgentThreadId() != "" {
		err := s.resume(ctx, t, chosen)
		if lost := errors.Is(err, errNoHistory) || errors.Is(err, errUnreadable) && !t.spec.GetHasHistory(); !lost {
			return err
		}
		s.release(t)
	}
	params := maps.Clone(chosen.params)
	params["dynamicTools"] = dynamicTools()
	var started openedThread
	if err := s.call(ctx, "thread/start", params, &started); err != nil {
		return err
	}
	if err := s.claim(ctx, t, started.Thread.ID); err != nil {
		return err
	}
	s.loaded(t.thread, started, chosen)
	return nil
}

// loaded completes the start or the resume of a thread.
func (s *server) loaded(th *thread, opened openedThread, chosen settings) {
	th.model, th.settings = opened.Model, chosen
	s.mu.Lock()
	defer s.mu.Unlock()
	th.advice, th.namedSandbox = chosen.advice, nil
	if chosen.params["permissions"] == ourProfile {
		th.namedSandbox = opened.Sandbox
	}
}

type openedThread struct {
	Thread         struct{ ID string }
	Model          string
	ApprovalPolicy any
	Sandbox        object // given back whole
}

// resume gives a turn the session's thread, loaded with exactly these settings.
func (s *server) resume(ctx context.Context, t *turn, chosen settings) error {
	if s.isStuck(t.spec.GetAgentThreadId()) {
		return errStuck
	}
	if err := s.claim(ctx, t, t.spec.GetAgentThreadId()); err != nil {
		return err
	}
	th := t.thread
	if reflect.DeepEqual(th.settings, chosen) {
		return nil
	}
	th.settings = settings{}
	if err := s.unloadSubagents(ctx, th); err != nil {
		return err
	}
	// Codex ignores new settings for a thread that has a subscriber.
	if err := s.call(ctx, "thread/unsubscribe", object{"threadId": th.id}, nil); err != nil {
		return err
	}
	params := maps.Clone(chosen.params)
	params["threadId"], params["excludeTurns"] = th.id, true
	var resumed openedThread
	closed, stop := s.unloaded.Await(th.id)
	defer stop()
	err := s.call(ctx, "thread/resume", params, &resumed)
	if err != nil && strings.Contains(err.Error(), "is closing") {
		if err = s.awaitUnloaded(ctx, closed); err == nil {
			err = s.call(ctx, "thread/resume", params, &resumed)
		}
	}
	// A crash can leave it so after a forced stop.
	if err != nil && strings.Contains(err.Error(), "is archived") {
		if err = s.call(ctx, "thread/unarchive", threadParams{th.id}, nil); err == nil {
			err = s.call(ctx, "thread/resume", params, &resumed)
		}
	}
	switch {
	case err == nil:
	case strings.Contains(err.Error(), "already has an active writer"):
		return agent.InUse(title)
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
	if !resumed.follows(chosen.params) {
		return agent.Refused(title, "it kept this conversation's earlier permissions instead of the session's.")
	}
	s.loaded(th, resumed, chosen)
	return nil
}

func (o openedThread) follows(params object) bool {
	if o.Sandbox["type"] == "dangerFullAccess" && params["sandbox"] != fullAccess {
		return false
	}
	return reflect.DeepEqual(o.ApprovalPolicy, params["approvalPolicy"])
}

// claim makes a turn the one that a thread's events belong to. It waits for a
// turn that Codex began, which ours would otherwise steer.
func (s *server) claim(ctx context.Context, t *turn, threadID string) error {
	for {
		other := s.tryClaim(t, threadID)
		if other == nil {
			return nil
		}
		if err := wait.For(ctx, other.ended); err != nil {
			return err
		}
	}
}

func (s *server) tryClaim(t *turn, threadID string) (other *turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	th := s.threads[threadID]
	if th == nil || th.subagent != nil { // A model can name any thread as its helper.
		s.unloadIdleThreads()
		th = &thread{id: threadID, commands: map[itemID]*command{}}
		s.threads[threadID] = th
	}
	if th.turn != nil {
		return th.turn
	}
	th.turn, th.rules, th.spec, t.thread = t, t.spec.GetAllowedRules(), t.spec, th
	return nil
}

// release takes a turn off a thread that turned out not to exist.
func (s *server) release(t *turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.threads, t.thread.id)
	t.thread = nil
}

// endThreads ends the background work of the sessions' threads that match and have
// no turn, and drops them.
func (s *server) endThreads(ctx context.Context, match func(*thread) bool) {
	s.mu.Lock()
	threads := slices.DeleteFunc(s.sessionThreads(), func(th *thread) bool { return th.turn != nil || !match(th) })
	s.mu.Unlock()
	for _, th := range threads {
		s.stopOrForce(context.WithoutCancel(ctx), th, func(ctx context.Context) error {
			err := s.stopSubagents(ctx, th, nil)
			s.killThreadCommands(ctx, th)
			return err
		})
		s.mu.Lock()
		s.drop(th)
		s.mu.Unlock()
	}
}

// The methods below need s.mu held.

func (s *server) sessionThreads() []*thread {
	return slices.DeleteFunc(slices.Collect(maps.Values(s.threads)), func(th *thread) bool { return th.subagent != nil })
}

func (s *server) unloadIdleThreads() {
	threads := s.sessionThreads()
	excess := len(threads) + 1 - maxThreads
	for _, th := range threads {
		if excess > 0 && !th.busy() {
			s.drop(th)
			excess--
		}
	}
}

// drop forgets a thread and its subagents. Codex unloads them a moment later.
func (s *server) drop(th *thread) {
	for _, child := range th.children {
		s.drop(child)
	}
	if th.abandonCommands(); th.turn != nil {
		th.turn.end(errDropped)
	}
	if s.threads[th.id] != th {
		return
	}
	delete(s.threads, th.id)
	if !s.stuck[th.id] { // We must go on hearing what a stuck one does.
		s.unsubscribe(th.id)
	}
}

func (s *server) unsubscribe(threadID string) {
	// Sent in order, so it cannot overtake a later resume. Nobody awaits its id.
	s.process.Send(object{"id": "unload", "method": "thread/unsubscribe", "params": threadParams{threadID}})
}
