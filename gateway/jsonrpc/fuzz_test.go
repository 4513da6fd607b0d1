package jsonrpc_test

import (
	"context"
	"encoding/json"
	"io"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/gateway/jsonrpc"
	"github.com/homebase/homebase/internal/bounds"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/test/expect"
)

// A mesh checks each request's bounds, and has nothing to say.
type mesh struct{}

func (mesh) Invoke(_ context.Context, _ string, request, _ any, _ ...grpc.CallOption) error {
	if problems := bounds.Check(request.(proto.Message)); len(problems) > 0 {
		return fault.Invalid.New("%q", problems)
	}
	return nil
}

func (mesh) NewStream(context.Context, *grpc.StreamDesc, string, ...grpc.CallOption) (grpc.ClientStream, error) {
	return nil, fault.Rejected.New("There are no streams.")
}

// A client sends one message and hangs up.
type client struct {
	message []byte
	sent    bool

	mu      sync.Mutex
	replies [][]byte
}

func (c *client) Receive(context.Context) (jsonrpc.Message, error) {
	if c.sent {
		return jsonrpc.Message{}, io.EOF
	}
	c.sent = true
	return jsonrpc.Parse(c.message), nil
}

func (c *client) Send(_ context.Context, reply jsonrpc.Reply) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.replies = append(c.replies, reply.Body)
	return nil
}

type members = map[string]json.RawMessage

func FuzzEveryCallGetsAValidReply(f *testing.F) {
	const head = `{"jsonrpc":"2.0","id":`
	for _, seed := range []string{
		head + `1,"method":"outbox.submit","idempotencyKey":"k","params":{"appSessionId":"s","text":"\ud83d","attachmentIds":["a"]}}`,
		head + `"a","method":"preview.openHtml","params":{"theme":{"text":"#fff"}}}`,
		head + `null,"method":"timeline.watch","params":{"afterSeq":1e30}}`,
		head + `-1.5e3,"method":"rpc.cancel","params":{"id":1}}`,
		`[` + head + `1,"method":"rpc.ping"},{"jsonrpc":"2.0","method":"session.list"},null,[]]`,
		head + `{}}`, ` [] `, `null`, "\xff", ``, strings.Repeat("[", 20_000),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		server, socket := jsonrpc.NewServer(mesh{}), &client{message: message}
		server.Serve(t.Context(), socket)
		if posted := server.Answer(t.Context(), jsonrpc.Parse(message)); posted != nil {
			socket.replies = append(socket.replies, posted)
		}

		var request members
		if json.Unmarshal(message, &request) == nil && request["id"] != nil || !json.Valid(message) {
			expect.Equal(t, "replies over a WebSocket and to a POST", len(socket.replies), 2)
		}
		for _, reply := range socket.replies {
			if reply[0] != '[' {
				reply = []byte("[" + string(reply) + "]")
			}
			var responses []members
			expect.NoError(t, json.Unmarshal(reply, &responses))
			for _, r := range responses {
				id := string(r["id"])
				if !utf8.Valid(reply) || len(r) != 3 || string(r["jsonrpc"]) != `"2.0"` || (r["result"] == nil) == (r["error"] == nil) ||
					request != nil && id != string(request["id"]) && (id != "null" || r["error"] == nil) {
					t.Fatalf("the reply is %s", reply)
				}
			}
		}
	})
}
