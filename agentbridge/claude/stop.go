package claude

import (
	"context"
	"slices"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/internal/wait"
)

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
	if err := c.control(ctx, ownRequest{Subtype: "interrupt", CancelQueued: true}, nil); err != nil {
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
		// A refusal is no failure, since the task may have ended meanwhile.
		err := c.control(ctx, ownRequest{Subtype: "stop_task", TaskID: taskID}, nil)
		if ctx.Err() != nil {
			return err
		}
	}
	return nil
}
