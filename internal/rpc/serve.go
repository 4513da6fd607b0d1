package rpc

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"
	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/api"
	"github.com/homebase/homebase/internal/bounds"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/logging"
)

// lastCallsTimeout is how long calls may go on once a server stops. Watches
// never end by themselves, so it is short.
const lastCallsTimeout = 200 * time.Millisecond

// maxProblems keeps the refusal of a long list short.
const maxProblems = 10

// NewServer returns a server for a process of a data folder's mesh, with health and
// reflection.
func NewServer(dir home.Dir) *grpc.Server {
	calls := interceptor{dir}
	server := grpc.NewServer(
		grpc.Creds(newPeerCredentials()),
		grpc.MaxRecvMsgSize(maxMessageBytes),
		grpc.ForceServerCodecV2(lendingCodec{encoding.GetCodecV2("proto")}),
		grpc.ChainUnaryInterceptor(lend, calls.unary),
		grpc.StreamInterceptor(calls.stream),
	)
	grpc_health_v1.RegisterHealthServer(server, health.NewServer())
	reflection.Register(server)
	return server
}

// Serve runs a server until the context ends.
func Serve(ctx context.Context, server *grpc.Server, listener net.Listener) error {
	FreeMemoryWhenQuiet()
	defer context.AfterFunc(ctx, func() {
		defer time.AfterFunc(lastCallsTimeout, server.Stop).Stop()
		server.GracefulStop()
	})()
	if err := server.Serve(listener); !errors.Is(err, grpc.ErrServerStopped) {
		return err
	}
	return nil
}

// An interceptor authenticates, validates and logs the calls of our own methods. Health
// and reflection pass, since they tell nothing of the user's.
type interceptor struct{ dir home.Dir }

func (i interceptor) unary(ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (response any, err error) {
	method, ours := api.ByPath(info.FullMethod)
	if !ours {
		return handle(ctx, request)
	}
	err = i.serve(ctx, method, func(ctx context.Context) error {
		if err := validate(method, request); err != nil {
			return err
		}
		response, err = handle(ctx, request)
		return err
	})
	return response, err
}

func (i interceptor) stream(server any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
	method, ours := api.ByPath(info.FullMethod)
	if !ours {
		return handle(server, stream)
	}
	return i.serve(stream.Context(), method, func(ctx context.Context) error {
		return handle(server, &validatedStream{stream, ctx, method})
	})
}

// serve runs an authenticated call under its request id, logs it and classifies its error.
func (i interceptor) serve(ctx context.Context, method *api.Method, call func(context.Context) error) error {
	if err := authenticate(ctx, i.dir); err != nil {
		return err
	}
	ctx = logging.EnsureRequestID(logging.WithRequestID(ctx, received(ctx, requestIDHeader)))
	start := time.Now()
	err := call(ctx)
	FreeMemoryWhenQuiet()
	attrs := []any{"method", string(method.Name()), "ms", time.Since(start).Milliseconds()}
	if err == nil {
		if method.Mutates() { // Reads come by the thousand.
			slog.InfoContext(ctx, "call", attrs...)
		}
		return nil
	}
	failure := fault.From(err)
	attrs = append(attrs, "reason", failure.Reason)
	if failure.Kind == fault.Internal {
		slog.ErrorContext(ctx, "call", append(attrs, "error", err)...)
	} else {
		// The message is left out because it may quote the request.
		slog.InfoContext(ctx, "call", attrs...)
	}
	return failure
}

type validatedStream struct {
	grpc.ServerStream
	ctx    context.Context
	method *api.Method
}

func (s *validatedStream) Context() context.Context { return s.ctx }

func (s *validatedStream) SendMsg(item any) error {
	defer FreeMemoryWhenQuiet()
	return s.ServerStream.SendMsg(item)
}

func (s *validatedStream) RecvMsg(request any) error {
	if err := s.ServerStream.RecvMsg(request); err != nil {
		return err
	}
	return validate(s.method, request)
}

// validate checks the bounds declared in the protos. Internal methods have none.
func validate(method *api.Method, request any) error {
	if method.Public == nil {
		return nil
	}
	problems := bounds.Check(request.(proto.Message))
	if len(problems) == 0 {
		return nil
	}
	var shown []string
	for _, problem := range problems[:min(len(problems), maxProblems)] {
		shown = append(shown, problem.String())
	}
	return fault.Invalid.New("Invalid %s.", strings.Join(shown, "; "))
}
