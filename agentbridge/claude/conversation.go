package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/child"
	"github.com/homebase/homebase/agentbridge/tools"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/wait"
)

const (
	// followUpDelay is how long after a background task Claude may take to begin
	// the turn that deals with it.
	followUpDelay = time.Second
	exitTimeout   = 10 * time.Second
)

// A conversation is one Claude process.
type conversation struct {
	process  *child.Process
	threadID string
	tools    *tools.Catalogue
	folder   *taskFolder
	closed   chan struct{} // once the process is gone and its rows are settled

	mu sync.Mutex
	// next has been, or is about to be, sent. current is what Claude works on, and
	// latest is the last that it did.
	next, current, latest *turn
	spec                  *pb.Turn // the settings in force
	ownMode               string   // what Claude's settings say, if we have seen it
	calls                 map[string]*call
	subagents             map[string]*call  // by task, also when they have ended
	requests              map[string]func() // withdraws, by Claude's request id
	tasks                 []string          // the ids of those in the background
	dropped               map[string]bool   // messages
	hadTasks              bool
	dismissed             bool
	retirement            *time.Timer
}

func newConversation(process *child.Process, first *turn) *conversation {
	c := &conversation{
		process: process, folder: new(taskFolder), closed: make(chan struct{}), next: first,
		calls: map[string]*call{}, subagents: map[string]*call{}, dropped: map[string]bool{}, requests: map[string]func(){},
	}
	if first != nil {
		c.spec = first.spec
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
	defer c.folder.close() // Before closed, since the session's next process uses it too.
	for _, withdraw := range c.requests {
		withdraw()
	}
	for _, call := range c.calls {
		c.endCall(call, agent.Interrupted, commandResult{})
	}
	for _, t := range []*turn{c.current, c.next} {
		if t != nil {
			c.end(t, c.process.ExitError())
		}
	}
}

func (c *conversation) awaitClosed(ctx context.Context) error {
	return wait.For(ctx, c.closed)
}

func (c *conversation) control(ctx context.Context, subtype string, fields object) (json.RawMessage, error) {
	return c.process.Call(ctx, func(id string) any {
		request := object{"subtype": subtype}
		maps.Copy(request, fields)
		return object{"type": "control_request", "request_id": id, "request": request}
	})
}

func (c *conversation) initialize(ctx context.Context, options object) (hello greeting, err error) {
	reply, err := c.control(ctx, "initialize", options)
	if err != nil {
		return hello, err
	}
	agent.Decode(reply, &hello)
	if account := hello.Account; account.APIProvider == "firstParty" && account.TokenSource == "none" && account.APIKeySource == "" {
		return hello, errSignedOut
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.spec.GetPermissionMode() == pb.PermissionMode_PERMISSION_MODE_AGENT_DEFAULT {
		c.ownMode = hello.PermissionMode
	}
	return hello, nil
}

// reserve keeps the process for a turn, unless it is on its way out.
func (c *conversation) reserve(t *turn) (previous *pb.Turn, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	before, now := c.spec.GetSeat().GetWorkspace(), t.spec.GetSeat().GetWorkspace()
	distrusted, moved := before.GetTrusted() && !now.GetTrusted(), before.GetDirectory() != now.GetDirectory()
	// It would ignore a message that it has dropped, without a word.
	if distrusted || moved || c.dropped[t.spec.GetMessageId()] {
		c.dismissed = true
		go c.process.Kill()
	}
	if c.dismissed || c.process.Exited() {
		return nil, false
	}
	previous, c.spec, c.next = c.spec, t.spec, t
	return previous, true
}

// reconfigure does for a live process what arguments do for a new one.
func (c *conversation) reconfigure(ctx context.Context, previous, spec *pb.Turn) error {
	c.mu.Lock()
	mode := cmp.Or(permissionMode(spec.GetPermissionMode()), c.ownMode, "default")
	c.mu.Unlock()
	_, err := c.control(ctx, "set_permission_mode", object{"mode": mode})
	if err == nil && spec.GetModel() != previous.GetModel() {
		_, err = c.control(ctx, "set_model", object{"model": cmp.Or(spec.GetModel(), "default")})
	}
	if err == nil && spec.GetReasoningEffort() != previous.GetReasoningEffort() {
		var effort any
		if spec.GetReasoningEffort() != "" {
			effort = spec.GetReasoningEffort()
		}
		_, err = c.control(ctx, "apply_flag_settings", object{"settings": object{"effortLevel": effort}})
	}
	if err != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.spec = previous
	}
	return err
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
	unused := c.latest == nil
	c.mu.Unlock()
	if unused {
		c.process.Kill()
	}
}

// await returns when a turn has ended, and stops it when the context does.
func (c *conversation) await(ctx context.Context, t *turn) error {
	c.mu.Lock()
	steers := t.run.Steers() // A turn that Claude began gets its run under the lock.
	c.mu.Unlock()
	for ctx.Err() == nil {
		select {
		case message := <-steers:
			c.steer(t, message)
		case <-t.ended:
			return t.err
		case <-ctx.Done():
		}
	}
	ctx, cancel := c.process.Patience(context.WithoutCancel(ctx), agent.StopTimeout)
	defer cancel()
	if err := c.stop(ctx, t); err != nil {
		c.process.Kill()
		<-c.closed
	}
	return context.Canceled
}

func (c *conversation) stop(ctx context.Context, t *turn) error {
	c.mu.Lock()
	t.stopping = true
	c.mu.Unlock()
	if _, err := c.control(ctx, "interrupt", object{"cancel_queued": true}); err != nil {
		return err
	}
	if err := wait.For(ctx, t.ended); err != nil {
		return err
	}

	// An interrupt spares background tasks. Those of earlier turns may stay.
	c.mu.Lock()
	var own []string
	for _, call := range c.calls {
		if call.run.Root() == t.run && call.taskID != "" {
			own = append(own, call.taskID)
		}
	}
	onlyOwn := len(own) > 0 && !slices.ContainsFunc(c.tasks, func(id string) bool { return !slices.Contains(own, id) })
	c.mu.Unlock()
	if onlyOwn {
		return context.Canceled // Ending the process also keeps Claude from reacting to their end.
	}
	for _, taskID := range own {
		if _, err := c.control(ctx, "stop_task", object{"task_id": taskID}); ctx.Err() != nil {
			return err
		}
	}
	return nil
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
