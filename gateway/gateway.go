// Package gateway serves the mesh's public methods over HTTP on loopback, as
// JSON-RPC and as REST. It holds no rules: both only call the services.
package gateway

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"

	"github.com/homebase/homebase/api"
	"github.com/homebase/homebase/gateway/jsonrpc"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/logging"
	"github.com/homebase/homebase/internal/rpc"
)

const (
	// maxRequestBytes has room for the longest message with every byte escaped.
	maxRequestBytes = 8 << 20
	headerTimeout   = 10 * time.Second
	idleTimeout     = 2 * time.Minute
)

// Serve runs the gateway until the context ends. Its Unix socket only answers
// health checks.
func Serve(ctx context.Context, dir home.Dir, socket, port net.Listener) error {
	token, err := dir.Token()
	if err != nil {
		return err
	}
	mesh := rpc.NewMesh(dir)
	defer mesh.Close()
	handler, err := newHandler(ctx, loggedConn{mesh}, token)
	if err != nil {
		return err
	}

	group, ctx := errgroup.WithContext(ctx)
	web := &http.Server{
		Handler: handler, ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	defer context.AfterFunc(ctx, func() { _ = web.Close() })()
	group.Go(func() error { return rpc.Serve(ctx, rpc.NewServer(), socket) })
	group.Go(func() error {
		if err := web.Serve(port); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	return group.Wait()
}

func newHandler(ctx context.Context, conn grpc.ClientConnInterface, token string) (http.Handler, error) {
	rest, err := newREST(ctx, conn)
	if err != nil {
		return nil, err
	}
	routes := http.NewServeMux()
	routes.Handle("/", rest)
	routes.Handle("/rpc", rpcHandler{jsonrpc.NewServer(conn), token})
	routes.HandleFunc("GET /openapi.json", func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, http.StatusOK, api.OpenAPI) })
	return guard(token, http.MaxBytesHandler(routes, maxRequestBytes)), nil
}

func writeJSON(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // The client has gone.
}

// writeError answers in a form that REST and JSON-RPC clients both can read.
func writeError(w http.ResponseWriter, err error) {
	writeJSON(w, fault.From(err).Kind.HTTPStatus(), jsonrpc.Failure(nil, err))
}

// A loggedConn gives each call the request id that the services will log too.
type loggedConn struct{ grpc.ClientConnInterface }

func (c loggedConn) Invoke(ctx context.Context, path string, request, response any, options ...grpc.CallOption) error {
	return c.ClientConnInterface.Invoke(forwarding(ctx, path), path, request, response, options...)
}

func (c loggedConn) NewStream(ctx context.Context, desc *grpc.StreamDesc, path string, options ...grpc.CallOption) (grpc.ClientStream, error) {
	return c.ClientConnInterface.NewStream(forwarding(ctx, path), desc, path, options...)
}

func forwarding(ctx context.Context, path string) context.Context {
	ctx = logging.EnsureRequestID(ctx)
	if method, ok := api.ByPath(path); ok && method.Mutates() {
		slog.InfoContext(ctx, "forward", "path", path)
	}
	return ctx
}
