package link

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/homebase/homebase/gateway/jsonrpc"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sealed"
)

// maxWaitingRequests is twice the calls that a client may have open.
const maxWaitingRequests = 512

// A request is a frame that has been opened.
type request struct {
	sealed.Header
	params []byte
}

func (r request) id() json.RawMessage {
	if r.ID == 0 {
		return nil
	}
	return strconv.AppendUint(nil, uint64(r.ID), 10)
}

// A channel is one device's sealed session, as a jsonrpc.Transport. It has no device until
// its first request has proven a paired key, or has paired one.
type channel struct {
	id       devicelink.ID
	relay    *devicelink.Client
	session  *sealed.Session
	lifetime context.Context
	end      context.CancelCauseFunc
	deviceID atomic.Value
	window   window

	// unpaired is whether its key was unknown when it opened.
	unpaired      bool
	unpairedBytes int

	requests chan request
	unread   *request // put back by whoever receives

	// sending keeps frames in the order of their nonces, and guards frame.
	sending sync.Mutex
	frame   devicelink.Frame
}

// device is empty until the other end has proven a paired key.
func (c *channel) device() string {
	id, _ := c.deviceID.Load().(string)
	return id
}

// deliver never waits, since all channels share the goroutine that calls it.
func (c *channel) deliver(frame []byte) error {
	if c.lifetime.Err() != nil {
		return nil //nolint:nilerr // Its end has been told already.
	}
	if c.unpaired && c.device() == "" {
		c.unpairedBytes += len(frame)
		if c.unpairedBytes > maxUnpairedBytes {
			return errNotPaired
		}
	}
	header, params, err := c.session.Open(nil, frame)
	if err != nil {
		return err
	}
	if header.Method == devicelink.MethodAck {
		var ack devicelink.Ack
		if err := json.Unmarshal(params, &ack); err != nil {
			return fault.Invalid.New("%s takes a byteCount.", devicelink.MethodAck)
		}
		c.window.acknowledge(ack.ByteCount)
		return nil
	}
	select {
	case c.requests <- request{header, params}:
		return nil
	default:
		return fault.Busy.New("The device sent more than %d requests that it did not wait for.", maxWaitingRequests)
	}
}

// next returns the next request.
func (c *channel) next(ctx context.Context) (request, error) {
	if unread := c.unread; unread != nil {
		c.unread = nil
		return *unread, nil
	}
	select {
	case next := <-c.requests:
		return next, nil
	case <-ctx.Done():
		return request{}, ctx.Err()
	}
}

// answer sends a response, unless the request is a notification.
func (c *channel) answer(ctx context.Context, to request, response []byte) error {
	if to.ID == 0 {
		return nil
	}
	return c.Send(ctx, jsonrpc.Reply{ID: to.id(), Body: response})
}

func (c *channel) Receive(ctx context.Context) (jsonrpc.Message, error) {
	next, err := c.next(ctx)
	return jsonrpc.Request(next.id(), next.Method, next.Key, next.params), err
}

// Send cuts a reply into pieces, between which other replies get through.
func (c *channel) Send(ctx context.Context, reply jsonrpc.Reply) error {
	id, err := strconv.ParseUint(string(reply.ID), 10, 32)
	if err != nil {
		return err
	}
	left := len(reply.Body)
	for piece := range slices.Chunk(reply.Body, sealed.RecordBytes) {
		if err := c.window.reserve(ctx, len(piece), len(piece) == len(reply.Body)); err != nil {
			return err
		}
		left -= len(piece)
		if err := c.sendPiece(sealed.Header{ID: uint32(id), Item: reply.Item, More: left > 0}, piece); err != nil {
			c.end(err)
			return err
		}
	}
	return nil
}

func (c *channel) sendPiece(header sealed.Header, piece []byte) (err error) {
	c.sending.Lock()
	defer c.sending.Unlock()
	if err := c.lifetime.Err(); err != nil {
		return err
	}
	if c.frame, err = c.session.Seal(append(c.frame[:0], c.id[:]...), header, piece); err != nil {
		return err
	}
	return c.relay.Send(c.frame)
}
