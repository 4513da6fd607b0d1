package jsonrpc_test

import (
	"context"
	"io"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/gateway/jsonrpc"
	"github.com/homebase/homebase/test/expect"
)

// A hastyClient sends its methods and hangs up.
type hastyClient struct {
	methods []string
	mu      sync.Mutex
	heard   []string
}

func (c *hastyClient) Receive(context.Context) (jsonrpc.Message, error) {
	if len(c.methods) == 0 {
		return jsonrpc.Message{}, io.EOF
	}
	method := c.methods[0]
	c.methods = c.methods[1:]
	return jsonrpc.Request([]byte("1"), method, "", nil), nil
}

func (c *hastyClient) Send(_ context.Context, reply jsonrpc.Reply) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.heard = append(c.heard, string(reply.Body))
	return nil
}

type slowMesh struct {
	grpc.ClientConnInterface
	mu       sync.Mutex
	finished []string
}

func (m *slowMesh) Invoke(ctx context.Context, path string, _, _ any, _ ...grpc.CallOption) error {
	time.Sleep(time.Second)
	m.mu.Lock()
	defer m.mu.Unlock()
	if ctx.Err() == nil {
		m.finished = append(m.finished, path)
	}
	return ctx.Err()
}

func (*slowMesh) NewStream(ctx context.Context, _ *grpc.StreamDesc, _ string, _ ...grpc.CallOption) (grpc.ClientStream, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

func TestAStreamThatIsCutShortDoesNotPassForComplete(t *testing.T) {
	client := &hastyClient{methods: []string{"timeline.watch"}}
	jsonrpc.NewServer(new(slowMesh)).Serve(t.Context(), client)
	expect.Equal(t, "responses", len(client.heard), 1)
	expect.Contains(t, "the response", client.heard[0], `"code":-32014`)
}

func TestOnlyChangesOutlastTheirClient(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		mesh := new(slowMesh)
		jsonrpc.NewServer(mesh).Serve(t.Context(), &hastyClient{methods: []string{"files.gitDiff", "outbox.submit"}})
		expect.Equal(t, "calls that finished", mesh.finished, []string{pb.OutboxService_Submit_FullMethodName})
	})
}
