package client

import (
	"cmp"
	"context"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
)

// ByPrefix returns the one candidate whose id starts with prefix. An error calls the
// candidates what. The empty prefix matches none.
func ByPrefix[T any](candidates []T, id func(T) string, what, prefix string) (T, error) {
	var matches []T
	for _, candidate := range candidates {
		if prefix != "" && strings.HasPrefix(id(candidate), prefix) {
			matches = append(matches, candidate)
		}
	}
	var none T
	switch len(matches) {
	case 0:
		return none, fault.NotFound.New("No %s has an id that starts with %q.", what, prefix)
	case 1:
		return matches[0], nil
	default:
		return none, fault.Invalid.New("More than one %s has an id that starts with %q. Type more of it.", what, prefix)
	}
}

// FindSession finds a session by the start of its id.
func (c *Client) FindSession(ctx context.Context, prefix string) (*pb.Session, error) {
	page, err := c.ListSessions(ctx, &pb.ListSessionsRequest{IdPrefix: prefix, PageSize: 2})
	if err != nil {
		return nil, err
	}
	return ByPrefix(page.GetSessions(), (*pb.Session).GetId, "session", prefix)
}

// FindQueued finds a message in a session's queue by the start of its id.
func (c *Client) FindQueued(ctx context.Context, session *pb.Session, prefix string) (*pb.Message, error) {
	queue, err := c.ListMessages(ctx, &pb.ListMessagesRequest{AppSessionId: session.GetId()})
	if err != nil {
		return nil, err
	}
	return ByPrefix(queue.GetMessages(), (*pb.Message).GetId, "queued message", prefix)
}

// FindThread completes the start of a thread's id. No start means the session's own
// timeline, whose id is empty.
func (c *Client) FindThread(ctx context.Context, session *pb.Session, prefix string) (id string, err error) {
	if prefix == "" {
		return "", nil
	}
	listed, err := c.ListThreads(ctx, &pb.ListThreadsRequest{AppSessionId: session.GetId()})
	if err != nil {
		return "", err
	}
	threadID := func(row *pb.Row) string { return row.GetSubagent().GetThreadId() }
	row, err := ByPrefix(listed.GetRows(), threadID, "subagent of this session", prefix)
	return threadID(row), err
}

// DirectoryOf returns the worktree that was added, or else the bare repository.
func DirectoryOf(added *pb.AddProjectResponse) string {
	return cmp.Or(added.GetWorktree().GetDirectory(), added.GetProject().GetDirectory())
}
