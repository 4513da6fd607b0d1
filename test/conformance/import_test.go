package conformance_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

// said is the outline without the ends of runs that succeeded, which agents do not save.
func said(s *harness.Session) []string {
	return slices.DeleteFunc(s.Outline(), func(line string) bool { return line == "end" })
}

func commandRow(t *testing.T, s *harness.Session, commandLine string) *pb.Row {
	t.Helper()
	rows := s.Commands()
	i := slices.IndexFunc(rows, func(row *pb.Row) bool { return row.GetCommand().GetCommandLine() == commandLine })
	if i < 0 {
		t.Fatalf("no command %q in %q", commandLine, s.Outline())
	}
	return rows[i]
}

func TestImport(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		medium, long := harness.NumberedLines(50<<10), harness.NumberedLines(600<<10)
		m.Write("medium", medium)
		m.Write("long", long)
		m.Write("one", "1")
		m.Write("two", "2")
		first := m.PlayInTerminal(agent, "",
			model.Step{Reasoning: "Look first.", Preface: "Looking.", Commands: []string{"cat one", "sleep 0.3; cat two"}},
			model.Step{Edit: &model.Edit{Path: m.Path("notes"), New: long + "end"}},
			model.Step{Command: "printf oops; exit 3"}, model.Step{Command: "true"},
			model.Step{Command: "cat medium"}, model.Step{Command: "cat long"}, model.Step{Command: "cat long; exit 1"})
		elsewhere := m.Terminal(agent, "", m.Model.Script())
		elsewhere.Dir = m.Path("../other")
		expect.Equal(t, "git init", m.Run(m.Command(m.Ctx, "git", "init", elsewhere.Dir)).Status, 0)
		expect.Equal(t, "a conversation of another project", m.Run(elsewhere).Status, 0)

		m.Up()
		listed := m.Importable()
		expect.Equal(t, "listed", []any{len(listed), listed[0].GetAgent(), listed[0].GetTitle()}, []any{1, agent, first})
		threadID := listed[0].GetThreadId()
		transcript := m.Transcript(agent, threadID)
		m.Write(transcript, m.Read(transcript)+`{"type":"user","uuid":"torn","message":{"content":"half a li`)
		second := m.PlayInTerminal(agent, threadID, model.Step{Text: "Still \x1b[31mhere."})

		expect.Contains(t, "homebase import", m.MustCLI("import"), threadID, first)
		s := m.Session(strings.TrimSpace(m.MustCLI("import", threadID[:20])))
		imported := []string{
			"user " + first, "reasoning Look first.", "agent Looking.", "command cat one → 0", "command sleep 0.3; cat two → 0", "edit",
			"command(FAILED) printf oops; exit 3 → 3", "command true → 0", "command cat medium → 0", "command cat long → 0",
			"command(FAILED) cat long; exit 1 → 1", "agent Done.", "user " + second, "agent Still \x1b[31mhere.",
		}
		if outline := s.Outline(); len(outline) > 4 && outline[3] == imported[4] {
			imported[3], imported[4] = imported[4], imported[3] // They ran side by side.
		}
		expect.Equal(t, "timeline", s.Outline(), imported)
		expect.Equal(t, "title", s.Get().GetTitle(), first)
		expect.Equal(t, "listed once imported", m.Importable(), nil)
		found, err := m.SearchSessions(m.Ctx, &pb.SearchSessionsRequest{Query: "still"})
		expect.NoError(t, err)
		expect.Equal(t, "hits", len(found.GetHits()), 1)

		rows := s.Rows()
		expect.Equal(t, "the session of a second import", strings.TrimSpace(m.MustCLI("import", threadID)), s.ID)
		expect.Equal(t, "rows after it", s.Rows(), rows)
		unknown := &pb.ImportSessionRequest{ProjectDirectory: m.Project, Agent: agent, ThreadId: "00000000-0000-4000-8000-000000000000"}
		expect.Equal(t, "an unknown conversation", expect.Reason(m.ImportSession(m.Ctx, unknown)), "CONVERSATION_NOT_FOUND")
		m.Write(strings.Replace(transcript, threadID, unknown.GetThreadId(), 1), "\x00not JSON\n[]\n{")
		reason := map[pb.Agent]string{pb.Agent_AGENT_CODEX: "HISTORY_UNREADABLE", pb.Agent_AGENT_CLAUDE: "CONVERSATION_NOT_FOUND"}[agent]
		expect.Equal(t, "a file that holds none", expect.Reason(m.ImportSession(m.Ctx, unknown)), reason)
		expect.Equal(t, "listed beside it", m.Importable(), nil)

		checkSavedOutputs(t, m, s, agent, medium, long)

		third := s.Play(model.Step{Text: "Going on."})
		expect.Contains(t, "what the model was told", lastRequest(m), first, second, third)
		expect.Equal(t, "the session once continued", m.Import(agent, threadID).ID, s.ID)
		imported = append(imported, "user "+third, "agent Going on.")
		expect.Equal(t, "timeline", said(s), imported)

		checkDeletedHistory(t, m, s, agent, imported)
	})
}

func checkSavedOutputs(t *testing.T, m *harness.Mesh, s *harness.Session, agent pb.Agent, medium, long string) {
	for command, want := range map[string]struct {
		printed string
		whole   bool
	}{
		"cat one": {"1", true}, "sleep 0.3; cat two": {"2", true}, "printf oops; exit 3": {"oops", true}, "true": {"", true},
		"cat medium": {medium, true},
		// Codex keeps 64 KiB, and Claude only a part of what a failure printed.
		"cat long": {long, agent == pb.Agent_AGENT_CLAUDE}, "cat long; exit 1": {long, false},
	} {
		row := commandRow(t, s, command)
		pointer, kept := api.Source(row).GetProtocolOutput(), s.Output(row)
		expect.Equal(t, command, []any{pointer.GetByteLength(), pointer.GetCapturedComplete(), kept == want.printed}, []any{int64(len(kept)), want.whole, want.whole})
		expect.Contains(t, command, kept, want.printed[:min(len(want.printed), 1000)])
	}
	edit := s.Rows()[5]
	expect.Equal(t, "the edit's preview is cut", edit.GetFileChange().GetFiles()[0].GetTruncated(), true)
	expect.Contains(t, "the whole diff", s.Output(edit), "+++ "+m.Path("notes"), "\n+end\n")

	row := commandRow(t, s, "cat medium")
	expect.Equal(t, "homebase output", m.CLI("output", s.ID, row.GetId()), harness.Result{Stdout: medium})
	expect.Contains(t, "--grep", m.MustCLI("output", s.ID, row.GetId(), "--grep", "line 00000700"), "700:line 00000700 of a log")
	expect.Contains(t, "--grep of every command", m.MustCLI("output", s.ID, "--grep", "line 00000700"), row.GetId()[:8]+":700:line 00000700 of a log")
	expect.Contains(t, "the caveat", m.CLI("output", s.ID).Stderr, "Bytes may be missing")

	read := &pb.ReadOutputRequest{AppSessionId: m.NewSession(agent, harness.Full).ID, CommandOutput: proto.CloneOf(api.Source(row)), Length: 1}
	expect.Equal(t, "through another session", expect.Reason(m.ReadOutput(m.Ctx, read)), "OUTPUT_OF_ANOTHER_SESSION")
	read.AppSessionId, read.GetCommandOutput().GetProtocolOutput().ItemId = s.ID, "unknown"
	expectGone(t, m, agent, read)
}

func expectGone(t *testing.T, m *harness.Mesh, agent pb.Agent, read *pb.ReadOutputRequest) {
	t.Helper()
	name := map[pb.Agent]string{pb.Agent_AGENT_CODEX: "Codex", pb.Agent_AGENT_CLAUDE: "Claude"}[agent]
	_, err := m.ReadOutput(m.Ctx, read)
	expect.Equal(t, "reason", expect.Reason(nil, err), "OUTPUT_NOT_FOUND")
	expect.Equal(t, "message", fault.From(err).Message, "This command output is not in the saved "+name+" conversation.")
}

func checkDeletedHistory(t *testing.T, m *harness.Mesh, s *harness.Session, agent pb.Agent, timeline []string) {
	threadID := s.Get().GetAgentThreadId()
	if agent == pb.Agent_AGENT_CLAUDE {
		expect.NoError(t, os.RemoveAll(filepath.Join(strings.TrimSuffix(m.Transcript(agent, threadID), ".jsonl"), "tool-results")))
		expectGone(t, m, agent, &pb.ReadOutputRequest{AppSessionId: s.ID, CommandOutput: api.Source(commandRow(t, s, "cat long")), Length: 1})
	}
	m.MustCLI("down")
	m.AwaitNoProcesses()
	expect.NoError(t, os.Remove(m.Transcript(agent, threadID)))
	m.Up()

	expect.Equal(t, "the timeline without a history", said(s), timeline)
	expectGone(t, m, agent, &pb.ReadOutputRequest{AppSessionId: s.ID, CommandOutput: api.Source(commandRow(t, s, "cat one")), Length: 1})
	expect.Equal(t, "handing over", expect.Reason(m.HandOver(m.Ctx, &pb.HandOverRequest{AppSessionId: s.ID})), "NO_CONVERSATION")
	s.Play()
	expect.Contains(t, "what follows", strings.Join(said(s)[len(timeline):], "\n"), "starts afresh", "agent Done.")
}

// Only a client of the agents' protocols can steer, so Homebase makes this conversation.
func TestImportShowsWhatWasSeenLive(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		m.EnableSubagents()
		live := m.NewSession(agent, harness.Full)
		gate := harness.Gate("steered")
		first := live.Send(model.Step{Command: gate})
		live.AwaitRow("command(OPEN) " + gate)
		steer := steerBlocked(t, m, live, model.Step{Text: "Turned."})
		m.Open("steered")
		live.AwaitSuccess()

		live.Submit("/compact")
		live.AwaitSuccess()
		stopped := live.Send(model.Step{Command: harness.Sleep})
		m.AwaitSleeping(1)
		live.Stop()
		live.AwaitEnd()
		failed := live.Send(model.Step{Status: http.StatusInternalServerError})
		live.AwaitEnd()
		task := m.Model.Script(model.Step{Command: "printf inside"}, model.Step{Text: "Found it."})
		delegated := live.Play(model.Step{Delegate: task})
		live.AwaitRow("subagent Found it.")
		threadID := live.Get().GetAgentThreadId()
		expect.Eventually(t, "the agent to rest", func() bool {
			return expect.Reason(m.HandOver(m.Ctx, &pb.HandOverRequest{AppSessionId: live.ID})) == ""
		})
		// A run in which the agent hears of its subagent may still be on its way to the store.
		settled := func() []string {
			return slices.DeleteFunc(said(live), func(line string) bool { return line == "agent Done." })
		}
		seen := settled()
		expect.Equal(t, "taking back", expect.Reason(m.TakeBack(m.Ctx, &pb.TakeBackRequest{AppSessionId: live.ID})), "")
		expect.Equal(t, "rows after a hand-over in which nothing happened", settled(), seen)

		saved := m.Read(m.Transcript(agent, threadID))
		expect.Equal(t, "deleting", expect.Reason(m.DeleteSession(m.Ctx, &pb.DeleteSessionRequest{AppSessionId: live.ID})), "")
		expect.Equal(t, "conversations, without the subagent's", len(m.Importable()), 1)
		s := m.Import(agent, threadID)
		expect.Equal(t, "the agent's transcript", m.Read(m.Transcript(agent, threadID)), saved)

		got, want := s.Outline(), []string{
			"user " + first, "command " + gate + " → 0", "steer " + steer, "agent Turned.", "user /compact", "notice The conversation was compacted.",
			"user " + stopped, "command(INTERRUPTED) " + harness.Sleep, "end STOPPED", "user " + failed, "end MODEL_ERROR",
			"user " + delegated, "subagent Found it.", "agent Done.",
		}
		if agent == pb.Agent_AGENT_CODEX {
			// Codex does not save a slash command itself, nor always a command that was stopped.
			unsaved := func(line string) bool { return line == "user /compact" || strings.Contains(line, harness.Sleep) }
			got, want = slices.DeleteFunc(got, unsaved), slices.DeleteFunc(want, unsaved)
		}
		expect.Equal(t, "timeline", got[:min(len(got), len(want))], want)
		thread := s.AwaitSubagent()
		expect.Equal(t, "the subagent's timeline", thread.Outline(), []string{"user " + task, "command printf inside → 0", "agent Found it."})
		expect.Equal(t, "its output", m.MustCLI("output", s.ID, "--thread", thread.ThreadID), "inside")
	})
}
