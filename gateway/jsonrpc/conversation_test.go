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
type hastyClient struct{ methods []string }

func (c *hastyClient) Receive(context.Context) (jsonrpc.Message, error) {
	if len(c.methods) == 0 {
		return jsonrpc.Message{}, io.EOF
	}
	method := c.methods[0]
	c.methods = c.methods[1:]
	return jsonrpc.Request([]byte("1"), method, "", nil), nil
}

func (*hastyClient) Send(context.Context, jsonrpc.Reply) error { return nil }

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

func TestOnlyChangesOutlastTheirClient(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		mesh := new(slowMesh)
		jsonrpc.NewServer(mesh).Converse(t.Context(), &hastyClient{[]string{"files.gitDiff", "outbox.submit"}})
		expect.Equal(t, "calls that finished", mesh.finished, []string{pb.OutboxService_Submit_FullMethodName})
	})
}
