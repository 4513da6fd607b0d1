package cli

import (
	"context"
	"errors"
	"io"
	"iter"
	"strings"
	"time"

	"google.golang.org/grpc"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/wait"
)

const (
	pollInterval = 20 * time.Millisecond
	// largePage is for a command that reads every page. Services clamp it.
	largePage = 1000
)

// A client is every service, on one connection.
type client struct {
	conn grpc.ClientConnInterface
	api.Clients
	// remote and project are as in app.
	remote, project string
}

func (a *app) newClient(conn grpc.ClientConnInterface) *client {
	return &client{conn, api.NewClients(conn), a.remote, a.project}
}

// session finds a session by the start of its id.
func (c *client) session(ctx context.Context, prefix string) (*pb.Session, error) {
	page, err := c.ListSessions(ctx, &pb.ListSessionsRequest{IdPrefix: prefix, PageSize: 2})
	if err != nil {
		return nil, err
	}
	return byPrefix(page.GetSessions(), "session", prefix)
}

func byPrefix[T interface{ GetId() string }](candidates []T, what, prefix string) (found T, err error) {
	matches := 0
	for _, candidate := range candidates {
		if prefix != "" && strings.HasPrefix(candidate.GetId(), prefix) {
			found, matches = candidate, matches+1
		}
	}
	switch matches {
	case 0:
		return found, fault.NotFound.New("No %s has an id that starts with %q.", what, prefix)
	case 1:
		return found, nil
	default:
		return found, fault.Invalid.New("More than one %s has an id that starts with %q. Type more of it.", what, prefix)
	}
}

// pages yields a method's pages. An error is the last item.
func pages[P interface{ GetNextPageToken() string }](fetch func(token string) (P, error)) iter.Seq2[P, error] {
	return func(yield func(P, error) bool) {
		page, err := fetch("")
		for yield(page, err) && err == nil && page.GetNextPageToken() != "" {
			page, err = fetch(page.GetNextPageToken())
		}
	}
}

// threadChanges yields a timeline's changes after a seq, through restarts of outbox.
func (c *client) threadChanges(ctx context.Context, sessionID, threadID string, seq int64) iter.Seq2[*pb.WatchRowsResponse, error] {
	return func(yield func(*pb.WatchRowsResponse, error) bool) {
		for change, err := range resuming(ctx, func() (pb.TimelineService_WatchRowsClient, error) {
			return c.WatchRows(ctx, &pb.WatchRowsRequest{AppSessionId: sessionID, ThreadId: threadID, AfterSeq: seq})
		}) {
			if seq = change.GetSeq(); !yield(change, err) {
				return
			}
		}
	}
}

// resuming yields a stream's items, and opens it again when its service restarts or
// its link is cut. An error is the last item.
func resuming[T any](ctx context.Context, open func() (grpc.ServerStreamingClient[T], error)) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		stream, err := open()
		for err == nil {
			var item *T
			switch item, err = stream.Recv(); {
			case err == nil && !yield(item, nil), errors.Is(err, io.EOF):
				return
			case fault.Is(err, fault.Unavailable):
				_ = wait.Sleep(ctx, pollInterval)
				stream, err = open()
			}
		}
		yield(nil, err)
	}
}
