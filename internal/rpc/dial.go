package rpc

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"

	"github.com/homebase/homebase/api"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/logging"
	"github.com/homebase/homebase/internal/wait"
)

const (
	// retryTimeout is how long a caller waits for a service to come back.
	retryTimeout = 8 * time.Second
	retryDelay   = 20 * time.Millisecond
)

// Dial returns a connection to one socket, for calls that need no token, such as a
// health check. It connects on first use.
func Dial(socket string) (*grpc.ClientConn, error) { return dial(socket, func() {}) }

// DialProcess returns a connection to one process of a mesh, which sends the token.
func DialProcess(dir home.Dir, process string) (*grpc.ClientConn, error) {
	token := &bearer{dir: dir}
	return dial(dir.Socket(process), token.load, grpc.WithPerRPCCredentials(token))
}

func dial(socket string, connected func(), options ...grpc.DialOption) (*grpc.ClientConn, error) {
	options = append(options,
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
			if err == nil {
				connected()
			}
			return conn, err
		}),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxMessageBytes)),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: retryDelay, Multiplier: 1.6, MaxDelay: 250 * time.Millisecond},
			MinConnectTimeout: retryTimeout / 2,
		}),
	)
	// A path may hold characters that mean something in a gRPC target.
	return grpc.NewClient("passthrough:///localhost", options...)
}

// Mesh is a connection to all processes at once: each call goes to the one that
// serves its method.
type Mesh struct {
	dir home.Dir

	mu    sync.Mutex
	conns map[string]*grpc.ClientConn
}

var _ grpc.ClientConnInterface = (*Mesh)(nil)

// NewMesh returns a connection to the mesh of a data folder.
func NewMesh(dir home.Dir) *Mesh {
	return &Mesh{dir: dir, conns: map[string]*grpc.ClientConn{}}
}

// Invoke makes a call, and repeats it while the service restarts. That is safe
// for every method, because one that needs an idempotency key is given one.
func (m *Mesh) Invoke(ctx context.Context, path string, request, response any, options ...grpc.CallOption) error {
	method, conn, err := m.route(path)
	if err != nil {
		return err
	}
	ctx = withRequestID(ctx)
	if method.Keyed() && SentIdempotencyKey(ctx) == "" {
		ctx = metadata.AppendToOutgoingContext(ctx, idempotencyKeyHeader, rand.Text())
	}
	return retry(ctx, func() error { return conn.Invoke(ctx, path, request, response, options...) })
}

// NewStream opens a stream, waiting for a service that restarts. Only the
// caller knows how to resume one that breaks later.
func (m *Mesh) NewStream(ctx context.Context, desc *grpc.StreamDesc, path string, options ...grpc.CallOption) (stream grpc.ClientStream, err error) {
	_, conn, err := m.route(path)
	if err != nil {
		return nil, err
	}
	err = retry(ctx, func() error {
		stream, err = conn.NewStream(withRequestID(ctx), desc, path, options...)
		return err
	})
	return stream, err
}

// Close closes every connection that was opened.
func (m *Mesh) Close() (err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, conn := range m.conns {
		err = errors.Join(err, conn.Close())
	}
	return err
}

func (m *Mesh) route(path string) (*api.Method, *grpc.ClientConn, error) {
	method, ok := api.ByPath(path)
	if !ok {
		return nil, nil, fault.UnknownMethod.New("There is no method %s.", path)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.conns[method.Process] == nil {
		conn, err := DialProcess(m.dir, method.Process)
		if err != nil {
			return nil, nil, err
		}
		m.conns[method.Process] = conn
	}
	return method, m.conns[method.Process], nil
}

func withRequestID(ctx context.Context) context.Context {
	return metadata.AppendToOutgoingContext(ctx, requestIDHeader, logging.RequestID(logging.EnsureRequestID(ctx)))
}

// retry repeats an attempt while its service is unavailable, for a while.
func retry(ctx context.Context, attempt func() error) error {
	var deadline time.Time
	for {
		err := attempt()
		if !fault.Is(err, fault.Unavailable) {
			return err
		}
		if deadline.IsZero() {
			deadline = time.Now().Add(retryTimeout)
		}
		if time.Now().After(deadline) {
			return err
		}
		if err := wait.Sleep(ctx, retryDelay); err != nil {
			return err
		}
	}
}
