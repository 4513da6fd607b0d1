package claude

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/child"
	"github.com/homebase/homebase/agentbridge/tools"
	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/wait"
)

const (
	// followUpDelay is how long after a background task Claude may take to begin
	// the turn that deals with it.
	followUpDelay = time.Second
	exitTimeout   = 10 * time.Second

	unsavedWarning = "this session's transcript under"
)

// A conversation is one Claude process.
type conversation struct {
	process  *child.Process
	threadID string
	tools    *tools.Server
	folder   *taskFolder
	closed   chan struct{} // once the process is gone and its rows are settled

	// switching lets one change of mode happen at a time. It is taken before mu.
	switching sync.Mutex
	modeSet   bool // its first turn has put a mode in force
	allowsAll bool // it has the rules that imitate bypass mode

	mu sync.Mutex
	// next has been, or is about to be, sent. current is what Claude works on, and
	// latest is the last that it did.
	next, current, latest *turn
	spec                  *pb.RunSpec // the settings in force
	ownMode               string      // what Claude's settings say, if we have seen it
	settings              settings    // as of the latest turn's start
	limit                 rateLimit   // the latest, which Claude reports only when it changes
	tokens                tally
	firstRun              *agent.Run
	calls                 map[string]*call
	subagents             map[string]*call  // by task, also when they have ended
	requests              map[string]func() // withdraws, by Claude's request id
	tasks                 []string          // the ids of those in the background
	dropped               map[string]bool   // messages
	hadTasks              bool
	greeted, dismissed    bool
	canBypass             bool // it was started in bypass mode
	unsaved               bool // it has lost lines of its transcript
	retirement            *time.Timer
}

func newConversation(process *child.Process, first *turn) *conversation {
	c := &conversation{
		process: process, folder: new(taskFolder), closed: make(chan struct{}), next: first,
		calls: map[string]*call{}, subagents: map[string]*call{}, dropped: map[string]bool{}, requests: map[string]func(){},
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
	c.dismissed, c.tasks = true, nil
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
	distrusted, moved := before.GetTrusted() && !now.GetTrusted(), api.WorkingDirectory(before) != api.WorkingDirectory(now)
	otherPayer := c.spec.GetTarget().GetPreferEnvironment() != t.spec.GetTarget().GetPreferEnvironment()
	// It would ignore a message that it has dropped, without a word.
	if distrusted || moved || otherPayer || c.dropped[t.spec.GetMessageId()] {
		c.dismissed = true
		go c.process.Kill()
	}
	if c.dismissed || c.process.Exited() {
		return nil, false
	}
	previous, c.spec, c.next = c.spec, t.spec, t
	c.noteMode(previous.GetPermissionMode()) // Until adoptMode.
	return previous, true
}

func (c *conversation) send(t *turn, message object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t.sent = true
	message["priority"] = "later" // A turn of its own, rather than folded into one that Claude began.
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

func (c *conversation) end(t *turn, err error) {
	switch t {
	case c.current:
		c.current = nil
	case c.next:
		c.next = nil
	default:
		return
	}
	if t.err = err; t.sent && !t.run.Progress().Delivered {
		c.dropped[t.spec.GetMessageId()] = true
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
		c.ifStillIdle(followUpDelay, dismiss)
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
