package claude

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/child"
	"github.com/homebase/homebase/agentbridge/registry"
	"github.com/homebase/homebase/agentbridge/tools"
	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/wait"
)

const (
	exitTimeout = 10 * time.Second

	unsavedWarning = "this session's transcript under"
)

// A conversation is one Claude process, with the saved conversation that it has open.
//
//	starting   until Claude has answered initialize (greeted)
//	working    while it has a current or a next turn, or background tasks
//	idle       with none of those. After tasks it waits registry.FollowUpDelay for a turn
//	           of Claude's own, and reserve can still put it back to work
//	dismissed  its input is closed or it is being killed, and it takes no more turns
//	closed     it has exited, and all that it left open has been ended
//
// A turn of ours is next from reserve until Claude says that it has started on it, and
// then current until its result. One that Claude begins is current at once.
type conversation struct {
	// These are set before read starts.
	process  *child.Process
	id       string        // Claude's id for the conversation
	tools    *tools.Server // nil if it is started only to be asked something
	firstRun *agent.Run
	closed   chan struct{}

	// switching lets one change of mode happen at a time. It is taken before mu.
	switching sync.Mutex
	modeSet   bool // its first turn has put a mode in force
	allowsAll bool // it has the rules that imitate bypass mode

	// mu guards the rest, with every turn and call. read holds it for each line.
	mu                 sync.Mutex
	greeted, dismissed bool
	retirement         *time.Timer
	unsaved            bool // it has lost lines of its transcript

	next, current *turn
	latest        *turn           // the last that was current
	spentIDs      map[string]bool // the client ids of steers, and of messages that it did not take

	spec      *pb.RunSpec // the settings in force
	settings  settings    // Claude's own, as of the latest turn's start
	ownMode   string      // the mode that those chose, if we have seen it
	canBypass bool        // it was started in bypass mode

	calls     map[string]*call  // those that are open, by tool use
	subagents map[string]*call  // by task, also when they have ended
	requests  map[string]func() // withdraws, by Claude's request id
	links     map[link]bool     // those that MCP servers have not reported complete
	tasks     []string          // the ids of those in the background
	hadTasks  bool
	folder    *taskFolder

	shown map[string][]shownRow // since our latest turn began, by Claude's id for the message
	// serversUnknown is set if there is more to learn of the MCP servers, and we have not asked.
	serversUnknown bool

	limit  rateLimit // the latest, which Claude reports only when it changes
	tokens tally
}

func newConversation(process *child.Process, first *turn) *conversation {
	c := &conversation{
		process: process, folder: new(taskFolder), closed: make(chan struct{}), next: first,
		calls: map[string]*call{}, subagents: map[string]*call{}, spentIDs: map[string]bool{}, requests: map[string]func(){},
		links: map[link]bool{}, shown: map[string][]shownRow{},
	}
	if first != nil {
		c.spec, c.firstRun = first.spec, first.run
	}
	return c
}

// read handles Claude's output until it exits, then ends all that it left open.
func (c *conversation) read() {
	defer close(c.closed)
	for raw := range c.process.Lines() {
		c.mu.Lock()
		c.handle(raw)
		c.mu.Unlock()
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	c.dismissed = true
	c.tasks = nil
	defer c.folder.close() // Before closed, since the session's next process uses it too.
	for _, withdraw := range c.requests {
		withdraw()
	}
	for _, call := range c.calls {
		c.endCall(call, agent.Interrupted, commandResult{})
	}
	// After a turn that failed, Claude says this only on standard error.
	c.unsaved = c.unsaved || strings.Contains(c.process.ExitError().Error(), unsavedWarning)
	if c.unsaved && c.firstRun != nil {
		c.firstRun.HistoryUnsaved()
	}
	for _, t := range []*turn{c.current, c.next} {
		if t != nil {
			c.end(t, c.process.ExitError())
		}
	}
}

// watchOutput starts to hold the files that Claude's commands write in a folder.
func (c *conversation) watchOutput(path string) (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.dismissed {
		return nil
	}
	c.folder, err = watchTasks(path, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.attachOnly()
	})
	return err
}

func (c *conversation) awaitClosed(ctx context.Context) error {
	return wait.For(ctx, c.closed)
}

// reserve keeps the process for a turn, unless it is on its way out.
func (c *conversation) reserve(t *turn) (previous *pb.RunSpec, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	before, now := c.spec.GetTarget().GetWorkspace(), t.spec.GetTarget().GetWorkspace()
	distrusted := before.GetTrusted() && !now.GetTrusted()
	moved := api.WorkingDirectory(before) != api.WorkingDirectory(now)
	otherPayer := c.spec.GetTarget().GetPreferEnvironment() != t.spec.GetTarget().GetPreferEnvironment()
	// It would silently ignore an id that it has seen, as when a blocked message is edited.
	id := t.clientID
	if c.spentIDs[id] {
		id = agent.SteerID(id)
	}
	if distrusted || moved || otherPayer || c.spentIDs[id] {
		c.dismissed = true
		go c.process.Kill()
	}
	if c.dismissed || c.process.Exited() {
		return nil, false
	}
	t.clientID = id
	previous = c.spec
	c.spec = t.spec
	c.next = t
	c.noteMode(previous.GetPermissionMode()) // Until adoptMode.
	return previous, true
}

func (c *conversation) send(t *turn, message *userMessage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t.sent = true
	message.UUID = t.clientID
	message.Priority = "later" // A turn of its own, rather than folded into one that Claude began.
	c.process.Send(message)
}

// abandon gives up a turn that was never sent.
func (c *conversation) abandon(t *turn) {
	c.mu.Lock()
	c.end(t, nil)
	hung := !c.greeted
	c.mu.Unlock()
	// One that answers leaves by itself, which lets it finish renewing its sign-in.
	if hung {
		c.process.Kill()
	}
}

// The methods below need c.mu held.

// end does nothing to a turn that has ended.
func (c *conversation) end(t *turn, err error) {
	switch t {
	case c.current:
		c.current = nil
	case c.next:
		c.next = nil
	default:
		return
	}
	t.err = err
	if t.sent && !t.run.Progress().Delivered {
		c.spentIDs[t.clientID] = true
	}
	close(t.ended)
	c.folder.dropEnded()
	c.retireIfIdle()
}

func (c *conversation) idle() bool { return c.current == nil && c.next == nil && len(c.tasks) == 0 }

// retireIfIdle ends the process with its work.
func (c *conversation) retireIfIdle() {
	dismiss := func() {
		c.dismissed = true
		c.process.Dismiss()
		c.ifStillIdle(exitTimeout, func() { go c.process.Kill() })
	}
	switch {
	case !c.idle():
	case c.hadTasks:
		c.ifStillIdle(registry.FollowUpDelay, dismiss)
	default:
		dismiss()
	}
}

func (c *conversation) ifStillIdle(delay time.Duration, act func()) {
	if c.retirement != nil {
		c.retirement.Stop()
	}
	c.retirement = time.AfterFunc(delay, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.idle() {
			act()
		}
	})
}
