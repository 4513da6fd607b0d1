package api_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/inprocess"
	"github.com/homebase/homebase/test/model"
)

// sessionIDs joins all the pages of a list.
func sessionIDs(t *testing.T, m *inprocess.Mesh, request *pb.ListSessionsRequest) (ids []string) {
	t.Helper()
	for {
		page, err := m.ListSessions(m.Ctx, request)
		expect.NoError(t, err)
		for _, session := range page.GetSessions() {
			ids = append(ids, session.GetId())
		}
		request.PageToken = page.GetNextPageToken()
		if request.GetPageToken() == "" {
			return ids
		}
	}
}

// search returns the excerpts of all the pages of a search.
func search(t *testing.T, m *inprocess.Mesh, query string) (excerpts []string) {
	t.Helper()
	for request := (&pb.SearchSessionsRequest{Query: query, PageSize: 1}); ; {
		page, err := m.SearchSessions(m.Ctx, request)
		expect.NoError(t, err)
		for _, hit := range page.GetHits() {
			excerpts = append(excerpts, hit.GetExcerpt())
		}
		request.PageToken = page.GetNextPageToken()
		if request.GetPageToken() == "" {
			return excerpts
		}
	}
}

func deleteSession(t *testing.T, m *inprocess.Mesh, s *harness.Session) {
	t.Helper()
	_, err := m.DeleteSession(m.Ctx, &pb.DeleteSessionRequest{AppSessionId: s.ID})
	expect.NoError(t, err)
}

func TestSessionsAreListedByActivityAndArchivedApart(t *testing.T) {
	m := inprocess.Start(t)
	a, b, c := m.NewSession(codex, harness.Ask), m.NewSession(claude, harness.Ask), m.NewSession(codex, harness.Ask)
	a.Play()
	expect.Equal(t, "in pages of two", sessionIDs(t, m, &pb.ListSessionsRequest{PageSize: 2}), []string{a.ID, c.ID, b.ID})

	b.Update(&pb.UpdateSessionRequest{Archived: new(true)})
	expect.Equal(t, "the others", sessionIDs(t, m, new(pb.ListSessionsRequest)), []string{a.ID, c.ID})
	expect.Equal(t, "the archive", sessionIDs(t, m, &pb.ListSessionsRequest{Archived: true}), []string{b.ID})
	expect.Equal(t, "by prefix", sessionIDs(t, m, &pb.ListSessionsRequest{IdPrefix: b.ID[:8]}), []string{b.ID})
	expect.Equal(t, "by a wildcard", sessionIDs(t, m, &pb.ListSessionsRequest{IdPrefix: "%"}), nil)
	b.Play()
	expect.Equal(t, "after a message", sessionIDs(t, m, new(pb.ListSessionsRequest)), []string{b.ID, a.ID, c.ID})
}

func TestSettingsReachTheAgentFromTheNextRun(t *testing.T) {
	m := inprocess.Start(t)
	s := m.NewSession(codex, harness.Ask)
	s.Submit("\n  The first line \nThe second")
	s.AwaitSuccess()
	s.Update(&pb.UpdateSessionRequest{Model: new("large"), ReasoningEffort: new("high")})
	s.Update(&pb.UpdateSessionRequest{PermissionMode: harness.AcceptEdits.Enum()})
	s.Play()
	spec := m.Agent.Received()[1]
	expect.Equal(t, "the second run", []any{spec.GetModel(), spec.GetReasoningEffort(), spec.GetPermissionMode()}, []any{"large", "high", harness.AcceptEdits})
	expect.Equal(t, "title", s.Get().GetTitle(), "The first line")
}

func TestWatchingSessionsSendsWhatIsThereAndThenEachChange(t *testing.T) {
	m := inprocess.Start(t)
	s, archived := m.NewSession(codex, harness.Ask), m.NewSession(codex, harness.Ask)
	archived.Update(&pb.UpdateSessionRequest{Archived: new(true)})
	stream, err := m.WatchSessions(m.Ctx, new(pb.WatchSessionsRequest))
	expect.NoError(t, err)
	next := func() *pb.WatchSessionsResponse {
		item, err := stream.Recv()
		expect.NoError(t, err)
		return item
	}
	expect.Equal(t, "the first", next().GetUpsert(), s.Get())
	expect.Equal(t, "caught up", next().GetCaughtUp(), true)
	s.Update(&pb.UpdateSessionRequest{Title: new("Renamed")})
	expect.Equal(t, "a change", next().GetUpsert().GetTitle(), "Renamed")
	deleteSession(t, m, s)
	expect.Equal(t, "a deletion", next().GetDeleted(), s.ID)
}

func TestSearchFindsWhatUsersAndAgentsSaid(t *testing.T) {
	m := inprocess.Start(t)
	s, other := m.NewSession(codex, harness.Full), m.NewSession(claude, harness.Full)
	s.Submit("Paint the Café red")
	s.Play(model.Step{Command: "echo cafe"}, model.Step{Text: "The red cafe is painted."})
	other.Submit("A cafeteria")
	other.AwaitSuccess()
	for query, want := range map[string][]string{
		"CAFE":       {"A cafeteria", "The red cafe is painted.", "Paint the Café red"},
		"cafe red":   {"The red cafe is painted.", "Paint the Café red"},
		`"red cafe"`: {"The red cafe is painted."},
		"red OR tea": nil,
		"echo":       nil,
	} {
		expect.Equal(t, query, search(t, m, query), want)
	}
	expect.Equal(t, "no words", expect.Reason(m.SearchSessions(m.Ctx, &pb.SearchSessionsRequest{Query: "* -"})), "INVALID_PARAMETERS")
	deleteSession(t, m, s)
	expect.Equal(t, "after a deletion", search(t, m, "cafe"), []string{"A cafeteria"})
}

func TestDeletingASessionEndsItsWorkAndNoOther(t *testing.T) {
	m := inprocess.Start(t)
	s, other := m.NewSession(codex, harness.Full), m.NewSession(codex, harness.Full)
	_, release := occupy(other)
	s.Play(model.Step{Command: harness.Sleep, Background: true})
	s.Send(model.Step{Command: harness.Sleep})
	s.Submit("never sent")
	s.AwaitRow("command(OPEN) " + harness.Sleep)

	deleteSession(t, m, s)
	m.AwaitSleeping(0)
	release()
	other.AwaitSuccess()
	expect.Equal(t, "sessions", sessionIDs(t, m, new(pb.ListSessionsRequest)), []string{other.ID})
	expect.Equal(t, "the waiting message was sent", slices.Contains(received(m), "never sent"), false)
}

// fill returns a request with those of the values that it has fields for.
func fill(method *api.Method, values map[protoreflect.Name]any) *dynamicpb.Message {
	request := dynamicpb.NewMessage(method.Input())
	for name, value := range values {
		if field := method.Input().Fields().ByName(name); field != nil {
			request.Set(field, protoreflect.ValueOf(value))
		}
	}
	return request
}

// forEachMethod calls every public unary method of outbox that has a field, and passes
// check the reason of its error.
func forEachMethod(m *inprocess.Mesh, field protoreflect.Name, values map[protoreflect.Name]any, check func(name, reason string)) {
	for _, method := range api.Public() {
		if method.Process == "outbox" && !method.IsStreamingServer() && method.Input().Fields().ByName(field) != nil {
			path := "/" + string(method.Parent().FullName()) + "/" + string(method.Name())
			err := m.Conn.Invoke(m.Ctx, path, fill(method, values), dynamicpb.NewMessage(method.Output()))
			check(method.Public.GetName(), expect.Reason(nil, err))
		}
	}
}

func TestNoMethodFindsADeletedSession(t *testing.T) {
	m := inprocess.Start(t)
	s := m.NewSession(codex, harness.Ask)
	s.Send(model.Step{Question: "Which?"})
	request := s.AwaitRequest()
	values := map[protoreflect.Name]any{
		"app_session_id": s.ID, "message_id": s.Submit("waiting"), "run_id": s.Get().GetActiveRun().GetId(),
		"row_id": request.GetId(), "request_id": request.GetId(), "decision": harness.Deny.Number(),
		"operation_id": uuid.NewString(), "text": "x", "query": "x",
	}
	deleteSession(t, m, s)
	found := map[string]string{}
	forEachMethod(m, "app_session_id", values, func(name, reason string) {
		if reason != "SESSION_NOT_FOUND" && !strings.HasPrefix(name, "run.chatCommandOutput") { // Those need an output.
			found[name] = reason
		}
	})
	expect.Equal(t, "other answers", found, map[string]string{"outbox.edit": "MESSAGE_NOT_FOUND", "outbox.cancel": "MESSAGE_NOT_FOUND"})
}

func TestNoMethodTakesAForeignPageToken(t *testing.T) {
	m := inprocess.Start(t)
	values := map[protoreflect.Name]any{"app_session_id": m.NewSession(codex, harness.Ask).ID, "query": "word", "page_token": "foreign"}
	var checked []string
	forEachMethod(m, "page_token", values, func(name, reason string) {
		if !strings.HasPrefix(name, "run.chatCommandOutput") {
			expect.Equal(t, name, reason, "INVALID_PAGE_TOKEN")
			checked = append(checked, name)
		}
	})
	expect.Contains(t, "the methods", strings.Join(checked, " "), "session.list", "session.search", "session.export", "timeline.list", "usage.list")
}
