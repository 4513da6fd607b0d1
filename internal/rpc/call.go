package rpc

import (
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/api"
)

// Call makes a call to a method chosen at run time, and passes each response to
// receive: the only one, or those of a stream.
func Call(ctx context.Context, conn grpc.ClientConnInterface, method *api.Method, request proto.Message, receive func(proto.Message) error) error {
	if !method.IsStreamingServer() {
		response := method.NewResponse()
		if err := conn.Invoke(ctx, method.Path, request, response); err != nil {
			return err
		}
		return receive(response)
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, method.Path)
	if err != nil {
		return err
	}
	if err := errors.Join(stream.SendMsg(request), stream.CloseSend()); err != nil {
		return err
	}
	for {
		response := method.NewResponse()
		err := stream.RecvMsg(response)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := receive(response); err != nil {
			return err
		}
	}
}
