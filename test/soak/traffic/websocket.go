package traffic

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/api"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/jsoncodec"
	"github.com/homebase/homebase/internal/remote"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/test/soak/site"
)

// A browser is a gRPC connection that speaks JSON-RPC to the gateway, on a WebSocket
// for each call.
type browser struct {
	site *site.Site
	// dial is how it introduces itself.
	dial websocket.DialOptions
}

func (b browser) Invoke(ctx context.Context, path string, request, response any, _ ...grpc.CallOption) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	stream, err := b.NewStream(ctx, nil, path)
	if err != nil {
		return err
	}
	if err := stream.SendMsg(request); err != nil {
		return err
	}
	return stream.RecvMsg(response)
}

func (b browser) NewStream(ctx context.Context, _ *grpc.StreamDesc, path string, _ ...grpc.CallOption) (grpc.ClientStream, error) {
	url, links := b.site.Gateway()
	socket, response, err := websocket.Dial(ctx, url+"/rpc", &b.dial) //nolint:bodyclose // Dial closes it.
	switch {
	case err == nil:
	case response != nil && response.StatusCode == http.StatusUnauthorized:
		return nil, fault.Unauthorized.New("%v", err)
	case response != nil && response.StatusCode == http.StatusForbidden:
		return nil, fault.Forbidden.New("%v", err)
	default:
		return nil, broken(err)
	}
	socket.SetReadLimit(-1)
	uncut := context.AfterFunc(links, func() { socket.CloseNow() })
	context.AfterFunc(ctx, func() {
		uncut()
		socket.CloseNow()
	})
	method, _ := api.ByPath(path)
	return exchange{ctx: ctx, socket: socket, method: method.Public.GetName()}, nil
}

// An exchange has as much of a stream as generated clients use.
type exchange struct {
	grpc.ClientStream
	ctx    context.Context
	socket *websocket.Conn
	method string
}

func (exchange) CloseSend() error { return nil }

func (x exchange) SendMsg(request any) error {
	params, err := jsoncodec.Append(nil, request.(proto.Message))
	if err != nil {
		return err
	}
	return broken(wsjson.Write(x.ctx, x.socket, map[string]any{
		"jsonrpc": "2.0", "id": 1, "method": x.method, "params": json.RawMessage(params), "idempotencyKey": rpc.SentIdempotencyKey(x.ctx),
	}))
}

func (x exchange) RecvMsg(into any) error {
	_, message, err := x.socket.Read(x.ctx)
	if err != nil {
		return broken(err)
	}
	result, err := remote.Result(message)
	if err != nil {
		return err
	}
	return jsoncodec.Unmarshal(result, into.(proto.Message))
}

func broken(err error) error {
	if err == nil {
		return nil
	}
	return fault.Unavailable.New("%v", err)
}
