package api_test

import (
	"fmt"
	"testing"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/inprocess"
	"github.com/homebase/homebase/test/model"
)

func TestOpeningATimelineAtARow(t *testing.T) {
	m := inprocess.Start(t)
	s, other := m.NewSession(codex, harness.Full), m.NewSession(codex, harness.Full)
	s.Play(model.Step{Delegate: m.Model.Script(model.Step{Text: "Still going.", Hold: make(chan struct{})}), Background: true})
	thread := s.AwaitSubagent()
	thread.AwaitRow("agent(OPEN) Still")

	streaming := thread.Rows()[1]
	got, err := m.GetRow(m.Ctx, &pb.GetRowRequest{AppSessionId: s.ID, RowId: streaming.GetId()})
	expect.NoError(t, err)
	expect.Equal(t, "the row", got.GetRow(), streaming)
	expect.Equal(t, "its thread", got.GetThreadId(), thread.ThreadID)
	expect.Equal(t, "its snapshot includes it", got.GetSeq() >= streaming.GetSeq(), true)
	expect.Equal(t, "through another session",
		expect.Reason(m.GetRow(m.Ctx, &pb.GetRowRequest{AppSessionId: other.ID, RowId: streaming.GetId()})), "ROW_NOT_FOUND")

	rows := s.Rows()
	list := func(from int64, token string) *pb.ListRowsResponse {
		page, err := m.ListRows(m.Ctx, &pb.ListRowsRequest{AppSessionId: s.ID, PageSize: 2, FromPosition: from, PageToken: token})
		expect.NoError(t, err)
		return page
	}
	middle := list(rows[1].GetPosition(), "")
	expect.Equal(t, "from the second row", middle.GetRows(), rows[1:3])
	expect.Equal(t, "before that", list(rows[1].GetPosition(), middle.GetNextPageToken()).GetRows(), rows[:1])
	expect.Equal(t, "before the first row", list(rows[0].GetPosition(), "").GetNextPageToken(), "")
}

func TestReadingOutputByRange(t *testing.T) {
	m := inprocess.Start(t)
	g, s := m.Gateway(), m.NewSession(codex, harness.Full)
	s.Play(model.Step{Command: "printf 'one\\ntwo\\n'"})
	pointer := harness.Encode(t, harness.Dig(g.Call("timeline.list", fmt.Sprintf(`{"appSessionId": %q}`, s.ID)), "rows", 1, "command", "commandOutput"))
	params := func(more string) string {
		return fmt.Sprintf(`{"appSessionId": %q, "commandOutput": %s, %s}`, s.ID, pointer, more)
	}

	expect.Equal(t, "a range", g.Call("run.chatCommandOutputRead", params(`"offset": 4, "length": 3`)),
		object{"offset": 4.0, "nextOffset": 7.0, "dataBase64": "dHdv", "availableBytes": 8.0, "complete": true})
	expect.Equal(t, "the end", g.Call("run.chatCommandOutputRead", params(`"offset": 7, "length": 262144`))["nextOffset"], nil)
	expect.Equal(t, "a search", g.Call("run.chatCommandOutputSearch", params(`"query": "wo"`))["matches"],
		any([]any{object{"offset": 5.0, "lineNumber": 2.0, "text": "two", "truncated": false, "byteLength": 2.0, "index": 0.0}}))

	for reason, spoil := range map[string]func(*pb.ReadOutputRequest){
		"INVALID_PARAMETERS":        func(r *pb.ReadOutputRequest) { r.Length = 256<<10 + 1 },
		"OFFSET_OUT_OF_RANGE":       func(r *pb.ReadOutputRequest) { r.Offset = 9 },
		"GENERATION_GONE":           func(r *pb.ReadOutputRequest) { r.GetCommandOutput().GetArtifact().Generation++ },
		"OUTPUT_OF_ANOTHER_SESSION": func(r *pb.ReadOutputRequest) { r.AppSessionId = m.NewSession(codex, harness.Ask).ID },
		"OUTPUT_NOT_FOUND":          func(r *pb.ReadOutputRequest) { r.GetCommandOutput().GetArtifact().CommandId = "../token" },
		"NO_SUCH_PART":              func(r *pb.ReadOutputRequest) { r.Part = pb.OutputPart_OUTPUT_PART_ENDS },
	} {
		request := &pb.ReadOutputRequest{AppSessionId: s.ID, CommandOutput: api.Pointer(harness.Artifact(s.Commands()[0])), Length: 1}
		spoil(request)
		expect.Equal(t, "reason", expect.Reason(m.ReadOutput(m.Ctx, request)), reason)
	}
}
