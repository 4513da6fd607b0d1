package traffic

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/soak/record"
)

// Audit completes the record with what the mesh holds now. It follows Finish and a restart.
func (t *Traffic) Audit(ctx context.Context, r *record.Record) {
	for _, v := range t.left {
		v.rest(ctx) // No call from before the restart can land any more.
	}
	r.Checkouts = t.checkouts
	for _, s := range t.sessions {
		if !s.Deleted {
			t.audit(ctx, s)
		}
	}
	for request := (&pb.ListSessionsRequest{}); ; {
		var page *pb.ListSessionsResponse
		t.insist(ctx, call{what: "session.list", routes: socketOnly, do: func(ctx context.Context, c api.Clients) (err error) {
			page, err = c.ListSessions(ctx, request)
			return err
		}})
		for _, s := range page.GetSessions() {
			r.Titles = append(r.Titles, s.GetTitle())
		}
		request.PageToken = page.GetNextPageToken()
		if request.GetPageToken() == "" {
			break
		}
	}
	for _, request := range t.site.Model.Requests() {
		if request.Prompt != "" {
			r.Requests = append(r.Requests, record.Request{Prompts: prompts(request.Body), Opening: request.Step == 0})
		}
	}
	for c, count := range t.calls {
		c.Count = count
		r.Calls = append(r.Calls, c)
	}
	ledger, _ := os.ReadFile(filepath.Join(t.site.Project, "ledger")) // Without one, no command has run.
	r.Sessions, r.Traces, r.Secrets, r.Wiretap = t.sessions, record.ParseLedger(string(ledger)), t.secrets, t.site.Relay.Recording()
}

func (t *Traffic) audit(ctx context.Context, s *record.Session) {
	var page *pb.ListRowsResponse
	t.site.Await(ctx, s.Title+" to be at rest in the end", func() bool {
		now := t.get(ctx, s)
		s.Working, s.HoldReason = now.GetState() != pb.SessionState_SESSION_STATE_IDLE, now.GetHoldReason()
		s.Queue, page = t.queue(ctx, s), t.list(ctx, s)
		return !s.Working && !slices.ContainsFunc(page.GetRows(), record.Unsettled)
	})
	s.Rows, s.Outputs, s.Digests = page.GetRows(), map[string]string{}, map[string]string{}

	t.insist(ctx, call{what: "turn.list", routes: socketOnly, do: func(ctx context.Context, c api.Clients) error {
		listed, err := c.ListTurns(ctx, &pb.ListTurnsRequest{AppSessionId: s.ID, PageSize: 500})
		s.Turns = listed.GetTurns()
		return err
	}})

	var newest int64
	var attachments []*pb.Attachment
	for _, row := range s.Rows {
		newest = max(newest, row.GetSeq())
		if api.Source(row) != nil {
			s.Outputs[row.GetId()] = t.read(ctx, s, row)
		}
		attachments = append(attachments, row.GetUserMessage().GetAttachments()...)
	}
	for _, waiting := range s.Queue {
		attachments = append(attachments, waiting.GetAttachments()...)
	}
	for _, attachment := range attachments {
		content, _ := os.ReadFile(attachment.GetPath()) // A missing file has the wrong digest.
		s.Digests[attachment.GetId()] = digest(content)
	}
	for _, view := range s.Views {
		t.insist(ctx, call{what: "timeline.watch", routes: []string{view.Route}, do: func(ctx context.Context, _ api.Clients) error {
			return t.follow(ctx, s.ID, view, newest)
		}})
	}
}

// prompts finds the scripted ones in a request's body.
func prompts(body string) (found []string) {
	const start, length = "Play script ", len("ABCDEFGH.")
	for _, rest := range strings.Split(body, start)[1:] {
		found = append(found, start+rest[:length])
	}
	return found
}

func (t *Traffic) get(ctx context.Context, s *record.Session) (session *pb.Session) {
	t.insist(ctx, call{what: "session.get", routes: socketOnly, do: func(ctx context.Context, c api.Clients) error {
		got, err := c.GetSession(ctx, &pb.GetSessionRequest{AppSessionId: s.ID})
		session = got.GetSession()
		return err
	}})
	return session
}

func (t *Traffic) queue(ctx context.Context, s *record.Session) (messages []*pb.Message) {
	t.insist(ctx, call{what: "outbox.list", routes: socketOnly, do: func(ctx context.Context, c api.Clients) error {
		listed, err := c.ListMessages(ctx, &pb.ListMessagesRequest{AppSessionId: s.ID})
		messages = listed.GetMessages()
		return err
	}})
	return messages
}

func (t *Traffic) list(ctx context.Context, s *record.Session) (page *pb.ListRowsResponse) {
	t.insist(ctx, call{what: "timeline.list", routes: socketOnly, do: func(ctx context.Context, c api.Clients) (err error) {
		page, err = c.ListRows(ctx, &pb.ListRowsRequest{AppSessionId: s.ID, PageSize: 1000})
		return err
	}})
	return page
}

func (t *Traffic) read(ctx context.Context, s *record.Session, row *pb.Row) string {
	var content strings.Builder
	routes := record.Routes()
	t.insist(ctx, call{what: "run.chatCommandOutputRead", routes: routes[row.GetSeq()%3:], do: func(ctx context.Context, c api.Clients) error {
		for {
			read, err := c.ReadOutput(ctx, &pb.ReadOutputRequest{AppSessionId: s.ID, CommandOutput: api.Source(row), Offset: int64(content.Len()), Length: 64 << 10})
			content.Write(read.GetData())
			if err != nil || int64(content.Len()) >= read.GetAvailableBytes() {
				return err
			}
		}
	}})
	return content.String()
}
