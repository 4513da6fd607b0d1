package jsonrpc

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/homebase/homebase/internal/fault"
)

// maxOpenCalls bounds the calls and streams that one client has in progress.
const maxOpenCalls = 256

// A Transport carries whole messages both ways. Send may be called concurrently.
type Transport interface {
	Receive(ctx context.Context) (Message, error)
	Send(ctx context.Context, reply Reply) error
}

// A Reply is a message to the client.
type Reply struct {
	// ID is that of the request, or of a batch's first.
	ID json.RawMessage
	// Item is set for an item of a stream, whose response is still to come.
	Item bool
	Body []byte
}

// A connection is one client. Only the goroutine that receives from it uses lastKeyed.
type connection struct {
	server    *Server
	transport Transport
	calls     errgroup.Group
	streams   sync.Map                 // context.CancelFunc, by request id
	lastKeyed map[string]chan struct{} // by service; closed when its latest keyed call is done
}

// Serve serves a client until its transport fails or the context ends. Calls
// run side by side, except that those whose order matters keep it.
func (s *Server) Serve(ctx context.Context, transport Transport) {
	c := &connection{server: s, transport: transport, lastKeyed: map[string]chan struct{}{}}
	c.calls.SetLimit(maxOpenCalls)
	defer func() { _ = c.calls.Wait() }()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	for {
		message, err := transport.Receive(ctx)
		if err != nil {
			return
		}
		switch first, batch := message.requests[0], message.batch; {
		case !batch && first.invalid == nil && first.method == "rpc.cancel":
			c.send(ctx, first, first.reply(new(emptypb.Empty), c.cancel(first)))
		case !batch && first.isPing(): // It takes no slot, so a busy link is not taken for dead.
			c.send(ctx, first, s.Answer(ctx, message))
		case !batch && first.id != nil && first.isStream():
			c.stream(ctx, first)
		default:
			c.answer(ctx, message)
		}
	}
}

func (c *connection) answer(ctx context.Context, message Message) {
	previous, done := map[string]chan struct{}{}, make(chan struct{})
	for _, r := range message.requests {
		if service, ordered := r.orderedAt(); ordered {
			previous[service] = c.lastKeyed[service]
		}
	}
	started := c.start(ctx, message.requests, func() {
		for _, earlier := range previous {
			if earlier != nil {
				<-earlier
			}
		}
		// A client that sends a change and hangs up still meant it. Its reads would only hold slots.
		callCtx := ctx
		if slices.ContainsFunc(message.requests, request.mutates) {
			callCtx = context.WithoutCancel(ctx)
		}
		reply := c.server.Answer(callCtx, message)
		close(done)
		c.send(ctx, message.requests[0], reply)
	})
	if started {
		for service := range previous {
			c.lastKeyed[service] = done
		}
	}
}

func (c *connection) stream(ctx context.Context, r request) {
	streamCtx, cancel := context.WithCancel(ctx)
	if _, taken := c.streams.LoadOrStore(string(r.id), cancel); taken {
		cancel()
		c.send(ctx, r, r.reply(nil, fault.NotARequest.New("A stream with the id %s is already open.", r.id)))
		return
	}
	forget := func() {
		c.streams.Delete(string(r.id))
		cancel()
	}
	started := c.start(ctx, []request{r}, func() {
		err := c.server.call(streamCtx, r, func(item proto.Message) error {
			notification, err := r.item(item)
			if err != nil {
				return err
			}
			return c.transport.Send(ctx, Reply{ID: r.id, Item: true, Body: notification})
		})
		if streamCtx.Err() != nil {
			err = nil // The client asked for this end, unless the whole connection is over.
			if ctx.Err() != nil {
				err = fault.Unavailable.New("The connection is closing. Open the stream again.")
			}
		}
		forget()
		c.send(ctx, r, r.reply(new(emptypb.Empty), err))
	})
	if !started {
		forget()
	}
}

func (c *connection) cancel(r request) error {
	var params struct{ ID json.RawMessage }
	if err := json.Unmarshal(r.params, &params); err != nil || params.ID == nil {
		return fault.Invalid.New("rpc.cancel takes the id of a stream.")
	}
	if cancel, open := c.streams.Load(string(params.ID)); open {
		cancel.(context.CancelFunc)()
	}
	return nil
}

// start runs work in the background, or refuses its requests if there is no room.
func (c *connection) start(ctx context.Context, requests []request, work func()) bool {
	if c.calls.TryGo(func() error { work(); return nil }) {
		return true
	}
	for _, r := range requests {
		c.send(ctx, r, r.reply(nil, fault.Busy.New("A connection may have %d calls open at once.", maxOpenCalls)))
	}
	return false
}

// send leaves a failure to Receive, which meets it too.
func (c *connection) send(ctx context.Context, to request, response []byte) {
	if response != nil {
		_ = c.transport.Send(ctx, Reply{ID: to.id, Body: response})
	}
}
