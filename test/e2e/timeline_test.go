package e2e_test

import (
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestOpeningATimelineAtARow(t *testing.T) {
	m := harness.New(t)
	m.EnableSubagents()
	s, other := m.NewSession(codex, harness.Full), m.NewSession(codex, harness.Full)
	s.Play(model.Step{Delegate: m.Model.Script(model.Step{Text: "Still going.", Hold: make(chan struct{})})})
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
