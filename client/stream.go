package client

import (
	"context"
	"errors"
	"io"
	"iter"
	"time"

	"google.golang.org/grpc"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/wait"
)

const (
	// PollInterval is the pause before asking a mesh again.
	PollInterval = 20 * time.Millisecond
	// attentionSpan is how long someone is taken to stay at a screen after typing.
	attentionSpan = 2 * time.Minute
)

// Resuming yields a stream's items, and opens it again when its service restarts or
// its link is cut. An error is the last item.
func Resuming[T any](ctx context.Context, open func() (grpc.ServerStreamingClient[T], error)) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		stream, err := open()
		for err == nil {
			var item *T
			item, err = stream.Recv()
			switch {
			case err == nil:
				if !yield(item, nil) {
					return
				}
			case errors.Is(err, io.EOF):
				return
			case fault.Is(err, fault.Unavailable):
				_ = wait.Sleep(ctx, PollInterval) // If the context has ended, open says so.
				stream, err = open()
			}
		}
		yield(nil, err)
	}
}

// RowChanges yields a timeline's changes after a seq, each once, through restarts of outbox.
func (c *Client) RowChanges(ctx context.Context, sessionID, threadID string, seq int64) iter.Seq2[*pb.WatchRowsResponse, error] {
	return func(yield func(*pb.WatchRowsResponse, error) bool) {
		for change, err := range Resuming(ctx, func() (pb.TimelineService_WatchRowsClient, error) {
			return c.WatchRows(ctx, &pb.WatchRowsRequest{AppSessionId: sessionID, ThreadId: threadID, AfterSeq: seq})
		}) {
			seq = change.GetSeq()
			if !yield(change, err) {
				return
			}
		}
	}
}

// SetupOutput yields a set-up's output and its end, through restarts of files.
func (c *Client) SetupOutput(ctx context.Context, id string) iter.Seq2[*pb.WatchSetupResponse, error] {
	return func(yield func(*pb.WatchSetupResponse, error) bool) {
		var offset int64
		for item, err := range Resuming(ctx, func() (pb.WorktreeService_WatchSetupClient, error) {
			return c.WatchSetup(ctx, &pb.WatchSetupRequest{SetupId: id, Offset: offset})
		}) {
			offset = item.GetOffset() + int64(len(item.GetDataBase64()))
			if !yield(item, err) {
				return
			}
		}
	}
}

// Attend holds back a session's notifications for two minutes, or until the context ends.
// A failure only lets one through that was not needed.
func (c *Client) Attend(ctx context.Context, sessionID string) {
	ctx, cancel := context.WithTimeout(ctx, attentionSpan)
	defer cancel()
	for ctx.Err() == nil {
		for _, err := range Resuming(ctx, func() (pb.PushService_AttendSessionClient, error) {
			return c.AttendSession(ctx, &pb.AttendSessionRequest{AppSessionId: sessionID})
		}) {
			if err != nil {
				return
			}
		}
	}
}
