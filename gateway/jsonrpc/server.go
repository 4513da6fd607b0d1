// Package jsonrpc serves the public methods of the protos as JSON-RPC 2.0, on
// any transport.
package jsonrpc

import (
	"bytes"
	"context"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/homebase/homebase/api"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/jsoncodec"
	"github.com/homebase/homebase/internal/rpc"
)

// A Server turns JSON-RPC requests into gRPC calls.
type Server struct{ conn grpc.ClientConnInterface }

// NewServer returns a server that makes its calls on conn.
func NewServer(conn grpc.ClientConnInterface) *Server { return &Server{conn} }

// Answer handles one message, and returns nil if it held only notifications.
// It cannot stream. It works through a batch in order, so that its messages queue
// in order.
func (s *Server) Answer(ctx context.Context, message Message) []byte {
	var replies [][]byte
	for _, r := range message.requests {
		if reply := r.reply(s.unary(ctx, r)); reply != nil {
			replies = append(replies, reply)
		}
	}
	switch {
	case len(replies) == 0:
		return nil
	case message.batch:
		return slices.Concat([]byte("["), bytes.Join(replies, []byte(",")), []byte("]"))
	default:
		return replies[0]
	}
}

func (s *Server) unary(ctx context.Context, r request) (result proto.Message, err error) {
	if r.isPing() {
		return new(emptypb.Empty), nil
	}
	if r.isStream() {
		return nil, fault.NotARequest.Because(reason.StreamNeedsWebsocket, "%s is a stream. Send it over a WebSocket, with an id and not in a batch.", r.method)
	}
	err = s.call(ctx, r, func(response proto.Message) error {
		result = response
		return nil
	})
	return result, err
}

func (s *Server) call(ctx context.Context, r request, receive func(proto.Message) error) error {
	if r.invalid != nil {
		return r.invalid
	}
	method, ok := api.ByName(r.method)
	if !ok {
		return fault.UnknownMethod.New("There is no method %.100q.", r.method)
	}
	if len(r.params) > MaxRequestBytes { // A relay's frame has room for more than HTTP does.
		return fault.Invalid.Because(reason.RequestTooLarge, "A request may have at most %d MiB.", MaxRequestBytes>>20)
	}
	params := method.NewRequest()
	if len(r.params) > 0 && string(r.params) != "null" {
		if err := jsoncodec.Unmarshal(r.params, params); err != nil {
			return err
		}
	}
	ctx, err := rpc.WithIdempotencyKey(ctx, r.idempotencyKey)
	if err != nil {
		return err
	}
	return rpc.Call(ctx, s.conn, method, params, receive)
}

// isPing reports whether this is the call by which a client tells a quiet link from a dead one.
func (r request) isPing() bool { return r.invalid == nil && r.method == "rpc.ping" }

func (r request) isStream() bool {
	method, ok := api.ByName(r.method)
	return ok && r.invalid == nil && method.IsStreamingServer()
}

func (r request) mutates() bool {
	method, ok := api.ByName(r.method)
	return ok && method.Mutates()
}

// orderedAt names the service of a call whose order matters, such as outbox.submit.
// Order is kept within a service, so that a slow checkout holds up no message.
func (r request) orderedAt() (service string, ordered bool) {
	if method, ok := api.ByName(r.method); ok && method.Keyed() {
		return method.Process, true
	}
	return "", false
}
