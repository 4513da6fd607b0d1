package child

import (
	"context"
	"encoding/json"
	"strconv"
)

type reply struct {
	result json.RawMessage
	err    error
}

// Call sends the request that frame makes for an id, and waits until Reply is
// called with that id or the agent exits.
func (p *Process) Call(ctx context.Context, frame func(id string) any) (json.RawMessage, error) {
	id := strconv.FormatInt(p.lastCall.Add(1), 10)
	replied := make(chan reply, 1)
	p.calls.Store(id, replied)
	defer p.calls.Delete(id)
	stop := context.AfterFunc(p.listening, func() { p.complete(id, reply{err: p.ExitError()}) })
	defer stop()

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
	if p.complete(id, reply{result, err}) {
		p.answered.Store(true)
	}
}

func (p *Process) complete(id string, r reply) bool {
	replied, waiting := p.calls.LoadAndDelete(id)
	if waiting {
		replied.(chan reply) <- r
	}
	return waiting
}
