package remote

import (
	"context"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/jsoncodec"
)

// NewStream opens a stream once the desktop answers, and waits even for an offline
// one if it was there before. A stream that breaks later gives fault.Unavailable,
// as on the mesh, since only the caller knows how to resume it.
func (c *Conn) NewStream(ctx context.Context, _ *grpc.StreamDesc, path string, _ ...grpc.CallOption) (grpc.ClientStream, error) {
	method, err := publicMethod(path)
	if err != nil {
		return nil, err
	}
	s := &stream{conn: c, ctx: ctx, method: method.Public.GetName()}
	retryable := func(err error) bool { return isTemporary(err) || isDesktopAway(err) && c.current.Load() != nil }
	return s, c.retry(ctx, streamRetryTimeout, retryable, func() (err error) {
		// Without proof that it carries anything, a caller would reopen in a tight loop.
		s.channel, err = c.channel(ctx)
		if err == nil && s.channel.frames.Load() == 0 {
			_, err = s.channel.call(ctx, devicelink.MethodPing, "", nil)
		}
		return err
	})
}

// A stream is a grpc.ClientStream with one request, which CloseSend sends.
type stream struct {
	conn    *Conn
	channel *channel
	ctx     context.Context
	method  string
	params  []byte

	exchange *exchange
	unwatch  func() bool
	// ended is what every later RecvMsg gives.
	ended error
}

func (s *stream) Context() context.Context   { return s.ctx }
func (*stream) Header() (metadata.MD, error) { return metadata.MD{}, nil }
func (*stream) Trailer() metadata.MD         { return nil }

func (s *stream) SendMsg(request any) (err error) {
	s.params, err = jsoncodec.Append(nil, request.(proto.Message))
	return err
}

// CloseSend sends the request. As in gRPC, a failure shows in RecvMsg.
func (s *stream) CloseSend() error {
	s.exchange, s.ended = s.channel.request(s.ctx, s.method, "", s.params)
	if s.ended == nil {
		s.unwatch = context.AfterFunc(s.ctx, s.exchange.abandon)
	}
	return nil
}

func (s *stream) RecvMsg(into any) error {
	item, err := s.receive()
	if s.refused(err) { // It was never opened, so asking again repeats nothing.
		err = s.conn.retry(s.ctx, callRetryTimeout, s.refused, func() (err error) {
			_ = s.CloseSend()
			item, err = s.receive()
			return err
		})
	}
	switch {
	case err != nil && s.channel.err() != nil && (isTemporary(err) || isDesktopAway(err) || isBadFrame(err)):
		return fault.Unavailable.Because(fault.From(err).Reason, "%v", err)
	case err != nil:
		return err
	}
	return decode(item, into)
}

func (s *stream) refused(err error) bool { return fault.Is(err, fault.Busy) && s.channel.err() == nil }

func (s *stream) receive() (item []byte, err error) {
	if s.ended != nil {
		return nil, s.ended
	}
	next, err := s.exchange.next(s.ctx)
	if err == nil {
		item, err = Result(next.json)
	}
	if err == nil && !next.item {
		err = io.EOF
	}
	if err != nil {
		s.ended = err
		s.unwatch()
		s.exchange.abandon()
	}
	return item, err
}
