package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"sync"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sealed"
	"github.com/homebase/homebase/internal/wait"
)

const (
	// maxBacklogBytes bounds the items that wait for a stream's reader. Holding back
	// acknowledgements instead would stall every other reply.
	maxBacklogBytes = 16 << 20
	// maxRequestBytes leaves room for the header and the tags.
	maxRequestBytes = devicelink.MaxMessageBytes - 64<<10
)

var errBacklog = fault.Unavailable.Because(reason.ReadTooSlowly, "A stream was ended, because it came faster than it was read.")

// buffers spare a long reply the copies of a growing buffer.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// A reply is a whole JSON-RPC response, or an rpc.item.
type reply struct {
	json []byte
	item bool
}

// An exchange is one request and its replies.
type exchange struct {
	channel *channel
	id      uint32
	partial *bytes.Buffer // only for the channel's listener
	changed chan struct{}

	mu           sync.Mutex
	backlog      []reply
	backlogBytes int
	err          error // what follows the backlog
}

func (ch *channel) request(ctx context.Context, method, key string, params []byte) (*exchange, error) {
	if len(params) > maxRequestBytes {
		return nil, fault.Invalid.New("A request through a relay holds less than %d MiB.", devicelink.MaxMessageBytes>>20)
	}
	if params == nil {
		params = []byte("{}")
	}
	x := &exchange{channel: ch, changed: make(chan struct{}, 1)}
	return x, ch.send(ctx, x, sealed.Header{Method: method, Key: key}, params)
}

func (ch *channel) call(ctx context.Context, method, key string, params []byte) ([]byte, error) {
	x, err := ch.request(ctx, method, key, params)
	if err != nil {
		return nil, err
	}
	defer x.abandon()
	response, err := x.next(ctx)
	return response.json, err
}

func (x *exchange) add(header sealed.Header, piece []byte) {
	if x.partial == nil {
		x.partial = buffers.Get().(*bytes.Buffer)
		x.partial.Reset()
	}
	x.partial.Write(piece)
	if header.More {
		return
	}
	whole := reply{bytes.Clone(x.partial.Bytes()), header.Item}
	buffers.Put(x.partial)
	x.partial = nil

	x.mu.Lock()
	defer x.mu.Unlock()
	defer wait.Wake(x.changed)
	if x.backlogBytes > maxBacklogBytes {
		x.err = errBacklog
		x.abandon()
		return
	}
	x.backlog = append(x.backlog, whole)
	x.backlogBytes += len(whole.json)
}

func (x *exchange) finish(err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.err = err
	wait.Wake(x.changed)
}

// abandon tells the desktop to stop, unless it has.
func (x *exchange) abandon() {
	if x.channel.find(x.id, true) != nil {
		go x.channel.notify(devicelink.MethodCancel, devicelink.Cancel{ID: x.id})
	}
}

// next gives every reply that came before it gives an error.
func (x *exchange) next(ctx context.Context) (reply, error) {
	for {
		ended := x.channel.err()
		first, err := x.take()
		switch {
		case first != nil:
			return *first, nil
		case err != nil:
			return reply{}, err
		case ended != nil:
			return reply{}, ended
		}
		select {
		case <-x.changed:
		case <-x.channel.lifetime.Done():
		case <-ctx.Done():
			return reply{}, ctx.Err()
		}
	}
}

func (x *exchange) take() (*reply, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if len(x.backlog) == 0 {
		return nil, x.err
	}
	first := x.backlog[0]
	x.backlog[0] = reply{}
	x.backlog = x.backlog[1:]
	x.backlogBytes -= len(first.json)
	return &first, nil
}

// Result returns what a JSON-RPC response or an rpc.item carries.
func Result(message []byte) (json.RawMessage, error) {
	var parts struct {
		Result json.RawMessage
		Error  *fault.Wire
		Params struct{ Item json.RawMessage }
	}
	switch err := json.Unmarshal(message, &parts); {
	case err != nil:
		return nil, fault.Internal.New("The other computer's reply is not JSON-RPC: %v.", err)
	case parts.Error != nil:
		return nil, parts.Error.Err()
	case parts.Params.Item != nil:
		return parts.Params.Item, nil
	default:
		return parts.Result, nil
	}
}
