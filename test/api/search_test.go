package api_test

import (
	"fmt"
	"slices"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/inprocess"
	"github.com/homebase/homebase/test/model"
)

func TestSearchFindsEveryTitleArchivedOrNot(t *testing.T) {
	m := inprocess.Start(t)
	spoke := m.NewSession(codex, harness.Full)
	spoke.Play(model.Step{Text: "请先备份数据库。"})
	var want []string
	for i := range 9 {
		title := fmt.Sprint("迁移数据库 ", i)
		_, err := m.UpdateSession(m.Ctx, &pb.UpdateSessionRequest{AppSessionId: m.NewSession(codex, harness.Ask).ID, Title: &title, Archived: new(i%2 == 0)})
		expect.NoError(t, err)
		want = slices.Insert(want, 0, title)
	}

	var titles []string
	var matches [][]string
	for request := (&pb.SearchSessionsRequest{Query: "数据", PageSize: 4}); ; {
		page, err := m.SearchSessions(m.Ctx, request)
		expect.NoError(t, err)
		for _, session := range page.GetSessions() {
			titles = append(titles, session.GetTitle())
		}
		for _, hit := range page.GetHits() {
			matches = append(matches, hit.GetMatches())
		}
		request.SessionsPageToken = page.GetNextSessionsPageToken()
		if request.GetSessionsPageToken() == "" {
			break
		}
	}
	expect.Equal(t, "the titles", titles, want)
	expect.Equal(t, "the message, once", matches, [][]string{{"数据"}})
	foreign := &pb.SearchSessionsRequest{Query: "数据", SessionsPageToken: "foreign"}
	expect.Equal(t, "a foreign token", expect.Reason(m.SearchSessions(m.Ctx, foreign)), "INVALID_PAGE_TOKEN")
}
