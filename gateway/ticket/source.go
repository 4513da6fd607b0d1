package ticket

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/jsoncodec"
)

// outputBlockBytes is the most that ReadOutput gives at once.
const outputBlockBytes = 256 << 10

// A readFunc returns the block at an offset, or fails if its source has been replaced.
type readFunc func(ctx context.Context, offset int64) ([]byte, error)

// pin makes a method's first call, and returns a ticket for the version that it met.
func pin(ctx context.Context, conn grpc.ClientConnInterface, method string, params []byte) (*Ticket, error) {
	switch files := pb.NewFileServiceClient(conn); method {
	case "files.readBinary":
		return pinFile(ctx, params, new(pb.ReadBinaryRequest), files.ReadBinary)
	case "files.readMediaRendition":
		return pinFile(ctx, params, new(pb.ReadMediaRenditionRequest), files.ReadMediaRendition)
	case "run.chatCommandOutputRead":
		return pinOutput(ctx, params, pb.NewOutputServiceClient(conn))
	default:
		return nil, fault.Invalid.New("A ticket is for files.readBinary, files.readMediaRendition or run.chatCommandOutputRead, not for %.100q.", method)
	}
}

type fileBlock interface {
	GetData() []byte
	GetByteCount() int64
	GetContentVersion() string
	GetMimeType() string
}

func pinFile[R proto.Message, B fileBlock](
	ctx context.Context, params []byte, request R, call func(context.Context, R, ...grpc.CallOption) (B, error),
) (*Ticket, error) {
	if err := decode(params, request); err != nil {
		return nil, err
	}
	first, err := call(ctx, request)
	if err != nil {
		return nil, err
	}
	pinned := with(request, "content_version", first.GetContentVersion())
	read := func(ctx context.Context, offset int64) ([]byte, error) {
		block, err := call(ctx, with(pinned, "offset", offset))
		return block.GetData(), err
	}
	return &Ticket{MIMEType: first.GetMimeType(), ByteCount: first.GetByteCount(), read: read}, nil
}

// pinOutput needs no version: the request names a generation, which only grows.
func pinOutput(ctx context.Context, params []byte, outputs pb.OutputServiceClient) (*Ticket, error) {
	request := new(pb.ReadOutputRequest)
	if err := decode(params, request); err != nil {
		return nil, err
	}
	request.Length = outputBlockBytes
	first, err := outputs.ReadOutput(ctx, request)
	if err != nil {
		return nil, err
	}
	read := func(ctx context.Context, offset int64) ([]byte, error) {
		block, err := outputs.ReadOutput(ctx, with(request, "offset", offset))
		return block.GetData(), err
	}
	return &Ticket{MIMEType: "text/plain", ByteCount: first.GetAvailableBytes(), read: read}, nil
}

func decode(params []byte, request proto.Message) error {
	if err := jsoncodec.Unmarshal(params, request); err != nil {
		return err
	}
	for field := range request.ProtoReflect().Range {
		if name := field.Name(); name == "offset" || name == "length" {
			return fault.Invalid.New("A ticket takes no %s. Send a Range header to its URL.", name)
		}
	}
	return nil
}

// with returns a copy of a request, with one field set.
func with[R proto.Message](request R, field protoreflect.Name, value any) R {
	request = proto.CloneOf(request)
	message := request.ProtoReflect()
	message.Set(message.Descriptor().Fields().ByName(field), protoreflect.ValueOf(value))
	return request
}
