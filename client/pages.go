package client

import (
	"context"
	"io"
	"iter"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

// LargePage is the page size for a caller that reads every page. Services clamp it.
const LargePage = 1000

// A paged response may have more after it.
type paged interface{ GetNextPageToken() string }

// pages yields a method's pages. An error is the last item.
func pages[P paged](fetch func(token string) (P, error)) iter.Seq2[P, error] {
	return func(yield func(P, error) bool) {
		page, err := fetch("")
		for yield(page, err) && err == nil && page.GetNextPageToken() != "" {
			page, err = fetch(page.GetNextPageToken())
		}
	}
}

// collect returns the items of all of a method's pages.
func collect[P paged, T any](items func(P) []T, fetch func(token string) (P, error)) ([]T, error) {
	var all []T
	for page, err := range pages(fetch) {
		if err != nil {
			return nil, err
		}
		all = append(all, items(page)...)
	}
	return all, nil
}

// RowPages yields a timeline's pages, the newest first. The rows of each are oldest first.
func (c *Client) RowPages(ctx context.Context, sessionID, threadID string) iter.Seq2[*pb.ListRowsResponse, error] {
	return pages(func(token string) (*pb.ListRowsResponse, error) {
		return c.ListRows(ctx, &pb.ListRowsRequest{AppSessionId: sessionID, ThreadId: threadID, PageSize: LargePage, PageToken: token})
	})
}

// AllSessions returns every session that is archived, or every one that is not.
func (c *Client) AllSessions(ctx context.Context, archived bool) ([]*pb.Session, error) {
	return collect((*pb.ListSessionsResponse).GetSessions, func(token string) (*pb.ListSessionsResponse, error) {
		return c.ListSessions(ctx, &pb.ListSessionsRequest{Archived: archived, PageSize: LargePage, PageToken: token})
	})
}

// LimitReadings returns the latest reading of each plan limit or, with history, every one.
func (c *Client) LimitReadings(ctx context.Context, history bool) ([]*pb.LimitReading, error) {
	return collect((*pb.ListLimitReadingsResponse).GetReadings, func(token string) (*pb.ListLimitReadingsResponse, error) {
		return c.ListLimitReadings(ctx, &pb.ListLimitReadingsRequest{Latest: !history, PageSize: LargePage, PageToken: token})
	})
}

// ProjectFolders returns the folder of each project.
func (c *Client) ProjectFolders(ctx context.Context) (folders []string, err error) {
	listed, err := c.ListProjects(ctx, new(pb.ListProjectsRequest))
	for _, project := range listed.GetProjects() {
		folders = append(folders, project.GetDirectory())
	}
	return folders, err
}

// Export writes a session's timeline, or one of its threads, as Markdown.
func (c *Client) Export(ctx context.Context, sessionID, threadID string, into io.Writer) error {
	for page, err := range pages(func(token string) (*pb.ExportSessionResponse, error) {
		return c.ExportSession(ctx, &pb.ExportSessionRequest{AppSessionId: sessionID, ThreadId: threadID, PageToken: token})
	}) {
		if err != nil {
			return err
		}
		if _, err := io.WriteString(into, page.GetMarkdown()); err != nil {
			return err
		}
	}
	return nil
}
