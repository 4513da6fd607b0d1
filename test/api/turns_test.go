package api_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/inprocess"
	"github.com/homebase/homebase/test/model"
)

func TestTurnsAreListedWithTheirOutcomes(t *testing.T) {
	m := inprocess.Start(t)
	s := m.NewSession(codex, harness.Ask)
	expect.Equal(t, "at first", s.TurnStates(), nil)
	s.Send(model.Step{Command: "touch file"})
	s.Answer(harness.Deny)
	s.AwaitSuccess()
	s.Send(model.Step{Status: 500})
	s.AwaitEnd()
	_, release := occupy(s)
	steer := s.Steer()
	behind := s.Submit(m.Model.Script(model.Step{LimitResetsAt: time.Now().Add(time.Hour), Status: 429}))
	expect.Equal(t, "while one runs", s.TurnStates(), []string{"SUCCEEDED", "FAILED", "RUNNING"})
	expect.Eventually(t, "the steer to leave", func() bool { return !slices.Contains(s.Queue(), "QUEUED "+steer) })
	release()
	s.AwaitEnd()
	expect.Equal(t, "in the end", s.TurnStates(), []string{"SUCCEEDED", "FAILED", "SUCCEEDED", "USAGE_LIMIT"})

	turns := s.Turns()
	expect.Equal(t, "denials", []bool{turns[0].GetDenied(), turns[2].GetDenied()}, []bool{true, false})
	expect.Equal(t, "a turn's id", turns[3].GetId(), behind)
	newest, err := m.ListTurns(m.Ctx, &pb.ListTurnsRequest{AppSessionId: s.ID, PageSize: 3})
	expect.NoError(t, err)
	older, err := m.ListTurns(m.Ctx, &pb.ListTurnsRequest{AppSessionId: s.ID, PageSize: 3, PageToken: newest.GetNextPageToken()})
	expect.NoError(t, err)
	expect.Equal(t, "pages", []any{older.GetTurns(), newest.GetTurns(), older.GetNextPageToken()}, []any{turns[:1], turns[1:], ""})

	expect.Equal(t, "no such session", expect.Reason(m.ListTurns(m.Ctx, &pb.ListTurnsRequest{AppSessionId: "absent"})), "SESSION_NOT_FOUND")
}

// drain returns all that a stream sends until it ends.
func drain[T any](t *testing.T, stream grpc.ServerStreamingClient[T]) (items []*T) {
	t.Helper()
	for {
		item, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return items
		}
		expect.NoError(t, err)
		items = append(items, item)
	}
}

func TestATurnLastsAsLongAsItsSubagent(t *testing.T) {
	m := inprocess.Start(t)
	s := m.NewSession(claude, harness.Full)
	release := make(chan struct{})
	s.Play(model.Step{Delegate: m.Model.Script(model.Step{Text: "Below.", Hold: release}), Background: true}, model.Step{Text: "Delegated."})
	s.Play(model.Step{Text: "Of another turn."})
	expect.Equal(t, "turns", s.TurnStates(), []string{"RUNNING", "SUCCEEDED"})

	watching, err := m.WatchTurn(m.Ctx, &pb.WatchTurnRequest{AppSessionId: s.ID, TurnId: s.Turns()[0].GetId()})
	expect.NoError(t, err)
	waiting, err := m.WaitForTurns(m.Ctx, &pb.WaitForTurnsRequest{AppSessionId: s.ID})
	expect.NoError(t, err)
	first, err := waiting.Recv()
	expect.NoError(t, err)
	expect.Equal(t, "an idle session with an open turn", []any{first.GetSession().GetState(), first.GetEnded()}, []any{pb.SessionState_SESSION_STATE_IDLE, false})
	m.Agent.BeginRun(s.ID, model.Step{Text: "Still waiting."})
	s.AwaitRow("agent Still waiting.")
	s.AwaitSuccess()
	close(release)

	items := drain(t, watching)
	var said []string
	for _, item := range items {
		if text := item.GetChange().GetUpsert().GetAgentMessage().GetText(); text != "" {
			said = append(said, text)
		}
	}
	last := items[len(items)-1].GetTurn()
	expect.Equal(t, "what was said in it", said, []string{"Delegated.", "Still waiting."})
	expect.Equal(t, "its end", []any{last.GetState(), len(last.GetRunIds())}, []any{pb.TurnState_TURN_STATE_SUCCEEDED, 2})
	waited := drain(t, waiting)
	expect.Equal(t, "the wait", waited[len(waited)-1].GetEnded(), true)

	m.Agent.BeginRun(s.ID)
	expect.Eventually(t, "a turn of the agent's own", func() bool { return len(s.Turns()) == 3 })
	expect.Equal(t, "its message", s.Turns()[2].GetMessageId(), "")
}

func TestEditsOfATurn(t *testing.T) {
	m := inprocess.Start(t)
	s := m.NewSession(codex, harness.Full)
	edits := func(turnID string) map[string]string {
		listed, err := m.ListEdits(m.Ctx, &pb.ListEditsRequest{AppSessionId: s.ID, TurnId: turnID})
		expect.NoError(t, err)
		files := map[string]string{}
		for _, file := range listed.GetFiles() {
			files[file.GetPath()] = fmt.Sprint(strings.Count(file.GetDiff(), "\n+"), " ", file.GetTruncated())
		}
		return files
	}
	write := func(name, text string) model.Step {
		return model.Step{Edit: &model.Edit{Path: m.Path(name), New: text}}
	}
	expect.Equal(t, "with no turn", edits(""), map[string]string{})
	s.Play(write("earlier", "one"))
	s.Play(write("long", strings.Repeat("line\n", 99_999)+"end"), model.Step{Delegate: m.Model.Script(write("below", "one"))})
	m.Agent.BeginRun(s.ID, write("later", "one"))
	expect.Eventually(t, "the agent's own turn", func() bool { return slices.Equal(s.TurnStates(), []string{"SUCCEEDED", "SUCCEEDED", "SUCCEEDED"}) })

	expect.Equal(t, "the last message's", edits(""), map[string]string{"long": "100000 false", "below": "1 false", "later": "1 false"})
	expect.Equal(t, "the first turn's", edits(s.Turns()[0].GetId()), map[string]string{"earlier": "1 false"})
	expect.Equal(t, "no such turn", expect.Reason(m.ListEdits(m.Ctx, &pb.ListEditsRequest{AppSessionId: s.ID, TurnId: "absent"})), "TURN_NOT_FOUND")
}
