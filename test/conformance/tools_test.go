package conformance_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func use(tool string, namesAndValues ...any) model.Step {
	step := model.Step{Tool: tool, Input: map[string]any{}}
	for i := 0; i < len(namesAndValues); i += 2 {
		step.Input[namesAndValues[i].(string)] = namesAndValues[i+1]
	}
	return step
}

// results returns what the tools of the latest run gave, with "failed: " before a failure.
func results(s *harness.Session) (texts []string) {
	rows := s.Rows()
	for _, row := range rows {
		if call := row.GetToolCall(); call != nil && row.GetRunId() == rows[len(rows)-1].GetRunId() {
			texts = append(texts, map[bool]string{false: "failed: "}[row.GetState() == pb.RowState_ROW_STATE_COMPLETED]+call.GetResult())
		}
	}
	return texts
}

func TestToolsReadWhatTheAgentCutOff(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		m.Write("log", harness.NumberedLines(200<<10)+"the needle\n"+harness.NumberedLines(200<<10)+"the end\n")
		s := m.NewSession(agent, harness.Full)
		s.Play(model.Step{Command: "cat log"}, use("search_output", "query", "NEEDLE", "ignore_case", true), use("read_output", "offset", -8), use("list_outputs"))
		expect.Lacks(t, "what the agent passed on", m.Model.Requests()[1].Body, "the needle")
		expect.Contains(t, "what the model got", lastRequest(m), "the needle")
		got, id := results(s), s.Commands()[0].GetId()[:8]
		expect.Contains(t, "search", got[0], "line 3359, byte 204842: the needle")
		expect.Contains(t, "read", got[1], ":\nthe end")
		expect.Contains(t, "list", got[2], "id "+id, `complete: "cat log"`)

		s.Play(model.Step{Command: `printf '\033[1ma nee\033[mdle\n'`}, use("search_output", "query", "needle"), use("search_output", "query", "needle", "id", id))
		got = results(s)
		expect.Contains(t, "a search of every command", got[0], "line 1, byte 6: a needle\nid "+id+`: "cat log"`, "the needle")
		expect.Contains(t, "a search of one", got[1], "the needle")
		expect.Lacks(t, "a search of one", got[1], "a needle")

		// They ask nothing, last across a restart, and reach no other session.
		other := m.NewSession(agent, harness.Plan)
		other.Play()
		m.Restart()
		other.Play(use("read_output", "id", id), use("search_output", "query", 7))
		got = results(other)
		expect.Contains(t, "another's output", got[0], "failed: ", "no output with the id")
		expect.Contains(t, "bad input", got[1], "failed: ")
	})
}

func TestToolsReachTheUser(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		m.Write("out/report.html", "<h1>Report</h1>")
		m.Write(filepath.Join(m.Home, "diary"), "Dear diary.")
		s := m.NewSession(agent, harness.Ask)
		s.Play(
			use("show_document", "path", m.Path("out/report.html")), use("show_document", "path", "../home/diary"),
			use("show_document", "path", "absent"), use("notify_user", "text", "It is ready."),
		)
		outline := strings.Join(s.Outline(), "\n")
		expect.Contains(t, "timeline", outline, "\ndocument out/report.html\n", "\nnotification It is ready.\n")
		expect.Equal(t, "documents", strings.Count(outline, "\ndocument"), 1)
		expect.Contains(t, "outside", results(s)[1], "failed: ", "outside")
		expect.Equal(t, "notification", s.Get().GetNotification(), "It is ready.")
	})
}

func TestReadingAWebPageNeedsApproval(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		var hits atomic.Int32
		site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if to := r.FormValue("to"); to != "" {
				http.Redirect(w, r, to, http.StatusFound)
				return
			}
			hits.Add(1)
			fmt.Fprintf(w, "<!doctype html><title>Tides</title><article><p>%s</p><p>The moon does it.</p></article>", strings.Repeat("Water rises and falls. ", 1200))
		}))
		defer site.Close()
		read := use("read_web_page", "url", site.URL)
		s := m.NewSession(agent, harness.Ask)
		s.Send(read, read)
		expect.Equal(t, "rules", s.Answer(harness.Deny).GetAlwaysRules(), []string{"WebFetch(domain:127.0.0.1)"})
		s.AwaitRequest()
		s.Stop()
		s.AwaitEnd()
		expect.Eventually(t, "the request to expire", func() bool { return len(s.Get().GetPendingRequests()) == 0 })
		expect.Equal(t, "fetches", hits.Load(), 0)

		s.Send(read, use("read_web_page", "url", site.URL, "offset", 24<<10))
		s.Answer(harness.Always)
		expect.Contains(t, "second request", s.Answer(harness.Allow).GetReason(), "private network")
		s.AwaitSuccess()
		expect.Contains(t, "what the model got", lastRequest(m), "# Tides", "goes on at offset 24576", "The moon does it.")

		m.Restart()
		s.Send(read, use("read_web_page", "url", site.URL+"?to="+strings.Replace(site.URL, "127.0.0.1", "localhost", 1)))
		expect.Contains(t, "what always does not cover", s.Answer(harness.Deny).GetReason(), "private network")
		s.Answer(harness.Allow)
		expect.Contains(t, "another host", s.Answer(harness.Allow).GetReason(), "redirects to localhost:")
		s.AwaitSuccess()
		expect.Contains(t, "a redirect to a private address", results(s)[1], "failed: ", "private or loopback")
		expect.Equal(t, "fetches", hits.Load(), 2)
	})
}
