package child

import (
	"context"
	"encoding/json"
	"strconv"
	"sync"
)

// calls matches replies to the requests that wait for them.
type calls struct {
	mu      sync.Mutex
	last    int
	waiting map[string]chan reply
	failure error // set once the agent has exited
}

type reply struct {
	result json.RawMessage
	err    error
}

// Call sends the request that frame makes for an id, and waits until Reply is
// called with that id or the agent exits.
func (p *Process) Call(ctx context.Context, frame func(id string) any) (json.RawMessage, error) {
	id, replied := p.calls.open()
	defer p.calls.take(id)
	p.Send(frame(id))
	select {
	case r := <-replied:
		return r.result, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Reply completes a call. One that nobody waits for any more is dropped.
func (p *Process) Reply(id string, result json.RawMessage, err error) {
	if replied := p.calls.take(id); replied != nil {
		p.answered.Store(true)
		replied <- reply{result, err}
	}
}

func (c *calls) open() (id string, replied chan reply) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.last++
	id = strconv.Itoa(c.last)
	replied = make(chan reply, 1)
	if c.failure != nil {
		replied <- reply{err: c.failure}
		return id, replied
	}
	if c.waiting == nil {
		c.waiting = map[string]chan reply{}
	}
	c.waiting[id] = replied
	return id, replied
}

func (c *calls) take(id string) chan reply {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer delete(c.waiting, id)
	return c.waiting[id]
}

func (c *calls) fail(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, replied := range c.waiting {
		replied <- reply{err: err}
	}
	c.waiting, c.failure = nil, err
}
