// Package gateway serves the mesh's public methods over HTTP on loopback, as
// JSON-RPC and as REST, and to paired devices through a relay. It decides who gets
// in, and leaves all other rules to the services.
package gateway

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/gateway/admission"
	"github.com/homebase/homebase/gateway/jsonrpc"
	"github.com/homebase/homebase/gateway/link"
	"github.com/homebase/homebase/gateway/push"
	"github.com/homebase/homebase/gateway/ticket"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/logging"
	"github.com/homebase/homebase/internal/loopback"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/internal/signin"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/web"
)

const (
	database      = "gateway.db"
	relayDatabase = "hosted-relay.db"
)

//go:embed migrations
var schema embed.FS

// A RelayFunc runs a relay for one account until the context ends, for those who have
// a tunnel and no server. It calls ready with the account's token.
type RelayFunc func(ctx context.Context, database string, listener net.Listener, ready func(enrolment string)) error

// Check reads all of the gateway's database, and has that of its relay read.
func Check(ctx context.Context, dir home.Dir, checkRelay func(ctx context.Context, database string) error) error {
	return errors.Join(sqlite.Check(ctx, dir.Data(database), schema), checkRelay(ctx, dir.Data(relayDatabase)))
}

// Serve runs the gateway until the context ends.
func Serve(ctx context.Context, dir home.Dir, socket, port net.Listener, relay RelayFunc) error {
	token, err := dir.Token()
	if err != nil {
		return err
	}
	db, err := sqlite.Open(ctx, dir.Data(database), schema)
	if err != nil {
		return err
	}
	defer db.Close()
	mesh := rpc.NewMesh(dir)
	defer mesh.Close()

	links := link.NewManager(db, func(ctx context.Context, listener net.Listener, ready func(string)) error {
		return relay(ctx, dir.Data(relayDatabase), listener, ready)
	})
	admitted := admission.NewController(loggedConn{mesh}, db, links.Match)
	handler, err := newHandler(ctx, admitted, authenticator{token, signin.Of(dir)})
	if err != nil {
		return err
	}
	if err := links.Start(ctx, jsonrpc.NewServer(admitted)); err != nil {
		return err
	}
	defer links.Close()
	era, err := signin.Of(dir).Era()
	if err != nil {
		return fmt.Errorf("name this period of sign-ins: %w", err)
	}
	notifier := push.New(db, mesh, era)
	grpcServer := rpc.NewServer(dir)
	pb.RegisterPushServiceServer(grpcServer, notifier)
	pb.RegisterLinkServiceServer(grpcServer, links)
	pb.RegisterClaimServiceServer(grpcServer, admitted)

	group, ctx := errgroup.WithContext(ctx)
	server := loopback.NewServer(handler)
	server.BaseContext = func(net.Listener) context.Context { return ctx }
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	group.Go(func() error { return rpc.Serve(ctx, grpcServer, socket) })
	group.Go(func() error { return notifier.Run(ctx) })
	group.Go(func() error {
		if err := server.Serve(port); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	return group.Wait()
}

func newHandler(ctx context.Context, conn grpc.ClientConnInterface, auth authenticator) (http.Handler, error) {
	rest, err := newREST(ctx, conn)
	if err != nil {
		return nil, err
	}
	tickets := ticketHandler{ticket.NewStore(conn)}

	private := http.NewServeMux()
	private.Handle("/", rest)
	private.Handle("/rpc", rpcHandler{jsonrpc.NewServer(conn), auth, semaphore.NewWeighted(maxSockets)})
	private.HandleFunc("GET /openapi.json", func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, http.StatusOK, api.OpenAPI) })
	private.Handle("POST /tickets", jsonHandler(tickets.issue))

	public := http.NewServeMux()
	public.Handle("/", web.Site{Files: web.Bundle}.Before(auth.protect(private)))
	public.Handle("POST /auth/redeem", http.MaxBytesHandler(jsonHandler(auth.redeem), maxRedeemBytes))
	public.HandleFunc("GET /tickets/{id}", tickets.serve)
	return ownOriginOnly(http.MaxBytesHandler(public, jsonrpc.MaxRequestBytes)), nil
}

// A loggedConn gives each call the request id that the services will log too.
type loggedConn struct{ grpc.ClientConnInterface }

func (c loggedConn) Invoke(ctx context.Context, path string, request, response any, options ...grpc.CallOption) error {
	defer rpc.FreeMemoryWhenQuiet()
	return c.ClientConnInterface.Invoke(withNewRequestID(ctx, path), path, request, response, options...)
}

func (c loggedConn) NewStream(ctx context.Context, desc *grpc.StreamDesc, path string, options ...grpc.CallOption) (grpc.ClientStream, error) {
	return c.ClientConnInterface.NewStream(withNewRequestID(ctx, path), desc, path, options...)
}

// withNewRequestID drops the id of the process's own start, which every call would share.
func withNewRequestID(ctx context.Context, path string) context.Context {
	ctx = logging.EnsureRequestID(logging.WithRequestID(ctx, ""))
	if method, ok := api.ByPath(path); ok && method.Mutates() {
		slog.InfoContext(ctx, "forward", "path", path)
	}
	return ctx
}
