package codex

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/tools"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/wait"
)

// maxThreads bounds the idle threads that a server keeps, at several MiB each.
const maxThreads = 8

var errDropped = errors.New("the conversation was closed")

// A thread is a session's conversation or a subagent, from when a turn claims it or a parent
// names it until it is dropped. It has at most one turn. Without one it is idle, unless a
// command or a subagent of its own still works.
type thread struct {
	id       string
	subagent *subagent // nil for a session's own thread

	// Guarded by server.mu. Only the goroutine that runs the thread's turn writes the first
	// two, so it reads them without the lock.
	model    string
	settings threadSettings // zero until Codex has loaded it
	turn     *turn
	latest   *turn       // the last that Codex began
	spec     *pb.RunSpec // of the last turn that claimed it; nil for a subagent
	rules    []string    // what the user always allows
	children []*thread
	commands map[itemID]*command // still running
	tokens   tokens              // the total at the last report
	// namedSandbox is its sandbox, for as long as Codex knows that by our profile's name.
	namedSandbox json.RawMessage
}

// open gives a turn its thread: the session's if Codex still has it, or else a
// new one.
func (s *server) open(ctx context.Context, t *turn, settings threadSettings) error {
	if t.spec.GetAgentThreadId() != "" {
		err := s.resume(ctx, t, settings)
		if !hasNoHistory(err, t.spec) {
			return err
		}
		s.mu.Lock()
		delete(s.threads, t.thread.id)
		t.thread = nil
		s.mu.Unlock()
	}
	// Only a new thread can be given tools, and it keeps them for good.
	params := threadLoadParams{threadSettings: settings}
	for _, tool := range tools.List() {
		params.DynamicTools = append(params.DynamicTools, dynamicTool{"function", tool})
	}
	started, err := threadStart.call(ctx, s, params)
	if err != nil {
		return err
	}
	if err := s.claim(ctx, t, started.Thread.ID); err != nil {
		return err
	}
	s.setLoaded(t.thread, started, settings)
	return nil
}

// setLoaded records what a thread was started or resumed with.
func (s *server) setLoaded(th *thread, loaded loadedThread, settings threadSettings) {
	s.mu.Lock()
	defer s.mu.Unlock()
	th.model, th.settings = loaded.Model, settings
	th.namedSandbox = nil
	if settings.Permissions == ourProfile {
		th.namedSandbox = loaded.Sandbox
	}
}

// resume gives a turn the session's thread, loaded with exactly these settings.
func (s *server) resume(ctx context.Context, t *turn, settings threadSettings) error {
	if s.isStuck(t.spec.GetAgentThreadId()) {
		return errStuck
	}
	if err := s.claim(ctx, t, t.spec.GetAgentThreadId()); err != nil {
		return err
	}
	th := t.thread
	if reflect.DeepEqual(th.settings, settings) {
		return nil
	}
	s.setLoaded(th, loadedThread{}, threadSettings{}) // In case the reload fails half way.
	if err := s.unloadSubagents(ctx, th); err != nil {
		return err
	}
	resumed, err := s.reload(ctx, th.id, settings)
	if errors.Is(err, errHasWriter) {
		return agent.InUse(title)
	}
	if err != nil {
		return err
	}

	// Reloading has ended the thread's commands, and Codex does not report that.
	s.mu.Lock()
	th.abandonCommands()
	s.mu.Unlock()
	if !resumed.obeys(settings) {
		return agent.Refused(title, "it kept this conversation's earlier permissions instead of the session's.")
	}
	s.setLoaded(th, resumed, settings)
	return nil
}

func (s *server) reload(ctx context.Context, threadID string, settings threadSettings) (loadedThread, error) {
	// Codex ignores new settings for a thread that has a subscriber.
	if err := threadUnsubscribe.do(ctx, s, threadRef{threadID}); err != nil {
		return loadedThread{}, err
	}
	closed, stop := s.unloaded.Await(threadID)
	defer stop()
	params := threadLoadParams{threadSettings: settings, ThreadID: threadID, ExcludeTurns: true}
	resumed, err := threadResume.call(ctx, s, params)
	if errors.Is(err, errClosing) {
		if err := s.awaitUnloaded(ctx, closed); err != nil {
			return resumed, err
		}
		resumed, err = threadResume.call(ctx, s, params)
	}
	if !errors.Is(err, errArchived) {
		return resumed, err
	}
	// A crash can leave it archived after a forced stop.
	if err := threadUnarchive.do(ctx, s, threadRef{threadID}); err != nil {
		return resumed, err
	}
	return threadResume.call(ctx, s, params)
}

// obeys reports whether Codex has put the settings' permissions in force.
func (l loadedThread) obeys(settings threadSettings) bool {
	var sandbox struct{ Type string }
	agent.Decode(l.Sandbox, &sandbox)
	if sandbox.Type == "dangerFullAccess" && settings.Sandbox != fullAccess {
		return false
	}
	return reflect.DeepEqual(l.ApprovalPolicy, settings.ApprovalPolicy)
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
	if th == nil || th.subagent != nil { // A model can name any thread as its subagent.
		s.dropIdleThreads()
		th = s.addThread(threadID, nil)
	}
	if th.turn != nil {
		return th.turn
	}
	th.turn, t.thread = t, th
	th.spec = t.spec
	th.rules = t.spec.GetAllowedRules()
	return nil
}

// endThreads ends the background work of the sessions' threads that match and have
// no turn, and drops them.
func (s *server) endThreads(ctx context.Context, match func(*thread) bool) {
	s.mu.Lock()
	threads := slices.DeleteFunc(s.sessionThreads(), func(th *thread) bool { return th.turn != nil || !match(th) })
	s.mu.Unlock()
	for _, th := range threads {
		s.stopOrForce(ctx, th, func(ctx context.Context) error { return s.stopBackgroundWork(ctx, th) })
		s.mu.Lock()
		s.drop(th)
		s.mu.Unlock()
	}
}

// The methods below need server.mu held.

func (th *thread) busy() bool { return th.turn != nil || th.worksInBackground() }

func (th *thread) worksInBackground() bool {
	return len(th.commands) > 0 || slices.ContainsFunc(th.children, (*thread).busy)
}

func (s *server) addThread(id string, sub *subagent) *thread {
	s.threads[id] = &thread{id: id, subagent: sub, commands: map[itemID]*command{}}
	return s.threads[id]
}

func (s *server) sessionThreads() []*thread {
	return slices.DeleteFunc(slices.Collect(maps.Values(s.threads)), func(th *thread) bool { return th.subagent != nil })
}

// dropIdleThreads makes room for one more.
func (s *server) dropIdleThreads() {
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
	th.abandon(errDropped)
	if s.threads[th.id] != th {
		return
	}
	delete(s.threads, th.id)
	if !s.stuck[th.id] { // We must still learn what a stuck one does.
		s.unsubscribe(th.id)
	}
}

// abandon ends a thread's commands and its turn, of which Codex will report no more.
func (th *thread) abandon(err error) {
	th.abandonCommands()
	if th.turn != nil {
		th.turn.end(err)
	}
}

func (s *server) unsubscribe(threadID string) {
	// Sent in order, so it cannot overtake a later resume. Nobody awaits its id.
	s.process.Send(request{"unload", string(threadUnsubscribe), threadRef{threadID}})
}
