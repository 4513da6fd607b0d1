package gateway

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/grpc-ecosystem/grpc-gateway/v2/utilities"
	statuspb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/gateway/jsonrpc"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/jsoncodec"
	"github.com/homebase/homebase/internal/rpc"
)

const idempotencyHeader = "Idempotency-Key"

// This option sets a variable of its package rather than of a mux, so it is applied once.
func init() { runtime.SetQueryParameterParser(new(strictQuery))(nil) }

func newREST(ctx context.Context, conn grpc.ClientConnInterface) (http.Handler, error) {
	mux := runtime.NewServeMux(
		runtime.WithMarshalerOption(runtime.MIMEWildcard, new(marshaler)),
		runtime.WithIncomingHeaderMatcher(func(header string) (string, bool) { return header, header == idempotencyHeader }),
		runtime.WithOutgoingHeaderMatcher(func(string) (string, bool) { return "", false }),
		runtime.WithDisablePathLengthFallback(),
		runtime.WithErrorHandler(func(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, _ *http.Request, err error) {
			writeError(w, err)
		}),
		runtime.WithRoutingErrorHandler(func(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, r *http.Request, _ int) {
			writeError(w, fault.UnknownMethod.New("There is no route %s %.200q. See /openapi.json.", r.Method, r.URL.Path))
		}),
	)
	clients := api.NewClients(conn)
	err := errors.Join(
		pb.RegisterArtifactServiceHandlerClient(ctx, mux, clients),
		pb.RegisterAttachmentServiceHandlerClient(ctx, mux, clients),
		pb.RegisterFileServiceHandlerClient(ctx, mux, clients),
		pb.RegisterLinkServiceHandlerClient(ctx, mux, clients),
		pb.RegisterMeshServiceHandlerClient(ctx, mux, clients),
		pb.RegisterOutboxServiceHandlerClient(ctx, mux, clients),
		pb.RegisterOutputServiceHandlerClient(ctx, mux, clients),
		pb.RegisterPreviewServiceHandlerClient(ctx, mux, clients),
		pb.RegisterProfileServiceHandlerClient(ctx, mux, clients),
		pb.RegisterProjectServiceHandlerClient(ctx, mux, clients),
		pb.RegisterPushServiceHandlerClient(ctx, mux, clients),
		pb.RegisterRunServiceHandlerClient(ctx, mux, clients),
		pb.RegisterSessionServiceHandlerClient(ctx, mux, clients),
		pb.RegisterTerminalServiceHandlerClient(ctx, mux, clients),
		pb.RegisterTimelineServiceHandlerClient(ctx, mux, clients),
		pb.RegisterTurnServiceHandlerClient(ctx, mux, clients),
		pb.RegisterWorktreeServiceHandlerClient(ctx, mux, clients),
	)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The mux would drop a key that it cannot forward, and say nothing.
		if _, err := rpc.WithIdempotencyKey(r.Context(), r.Header.Get(idempotencyHeader)); err != nil {
			writeError(w, err)
			return
		}
		mux.ServeHTTP(w, r)
	}), err
}

// strictQuery refuses unknown query parameters, as unknown fields are refused.
type strictQuery struct{ runtime.DefaultQueryParser }

func (q *strictQuery) Parse(request proto.Message, values url.Values, filter *utilities.DoubleArray) error {
	fields := request.ProtoReflect().Descriptor().Fields()
	for name := range values {
		if fields.ByJSONName(name) == nil && fields.ByTextName(name) == nil {
			return fault.Invalid.New("There is no query parameter %.200q.", name)
		}
	}
	return q.DefaultQueryParser.Parse(request, values, filter)
}

// marshaler gives REST the same JSON as JSON-RPC.
type marshaler struct{ runtime.JSONBuiltin }

func (m *marshaler) Marshal(value any) ([]byte, error) {
	switch value := value.(type) {
	case proto.Message:
		return jsoncodec.Append(nil, value)
	case map[string]any: // An item of a stream.
		item, err := jsoncodec.Append([]byte(`{"result":`), value["result"].(proto.Message))
		return append(item, '}'), err
	case map[string]proto.Message: // The error that ends a stream.
		return jsonrpc.Failure(nil, status.ErrorProto(value["error"].(*statuspb.Status))), nil
	default:
		return m.JSONBuiltin.Marshal(value)
	}
}

func (*marshaler) NewDecoder(body io.Reader) runtime.Decoder {
	return runtime.DecoderFunc(func(request any) error {
		content, err := readBody(body)
		if err != nil || len(content) == 0 {
			return err
		}
		return jsoncodec.Unmarshal(content, request.(proto.Message))
	})
}
