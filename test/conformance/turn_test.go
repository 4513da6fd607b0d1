package conformance_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestMain(m *testing.M) { harness.Main(m) }

func lastRequest(m *harness.Mesh) string {
	requests := m.Model.Requests()
	return requests[len(requests)-1].Body
}

func TestStreamsTextAndReasoning(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s, release := m.NewSession(agent, harness.Ask), make(chan struct{})
		prompt := s.Send(model.Step{Reasoning: "Let me think.", Text: "Grüße aus der 世界.", Hold: release})
		s.AwaitRow("agent(OPEN) Grüße")
		close(release)
		s.AwaitSuccess()

		expect.Equal(t, "timeline", s.Outline(), []string{"user " + prompt, "reasoning Let me think.", "agent Grüße aus der 世界.", "end"})
		expect.Equal(t, "title", s.Get().GetTitle(), prompt)
	})
}

func TestShowsEditsAsDiffs(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s, path := m.NewSession(agent, harness.Ask), m.Path("notes.txt")
		s.Send(
			model.Step{Edit: &model.Edit{Path: path, New: "one\ntwo"}},
			model.Step{Edit: &model.Edit{Path: path, Old: "two", New: "three"}},
		)
		added := &pb.FileChange{Files: []*pb.FileDiff{{Path: path, Kind: pb.FileChangeKind_FILE_CHANGE_KIND_ADD, Diff: "@@ -0,0 +1,2 @@\n+one\n+two\n"}}}
		expect.Equal(t, "first request", s.Answer(harness.Allow).GetFileChange(), added)
		expect.Contains(t, "second request", s.Answer(harness.Allow).GetFileChange().GetFiles()[0].GetDiff(), "-two\n+three\n")
		s.AwaitSuccess()

		expect.Equal(t, "file", m.Read(path), "one\nthree\n")
		rows := slices.DeleteFunc(s.Rows(), func(row *pb.Row) bool { return row.GetFileChange() == nil })
		expect.Equal(t, "first row", rows[0].GetFileChange(), added)
		expect.Equal(t, "second row", rows[1].GetFileChange().GetFiles(), []*pb.FileDiff{
			{Path: path, Kind: pb.FileChangeKind_FILE_CHANGE_KIND_UPDATE, Diff: "@@ -1,2 +1,2 @@\n one\n-two\n+three\n"},
		})
	})
}

func TestCallsTheUsersMCPServer(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		m.AddMCPServer(agent, "Sunny.")
		s := m.NewSession(agent, harness.Ask)
		prompt := s.Send(model.Step{MCPTool: harness.MCPTool})
		expect.Contains(t, "request", s.Answer(harness.Allow).GetToolCall().GetName(), "weather")
		s.AwaitSuccess()
		expect.Equal(t, "timeline", s.Outline(), []string{"user " + prompt, "tool Sunny.", "request", "agent Done.", "end"})
	})
}

func TestPassesModelAndEffort(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		name := map[pb.Agent]string{pb.Agent_AGENT_CODEX: "gpt-6.3-astra", pb.Agent_AGENT_CLAUDE: "claude-opus-5-6"}[agent]
		s := m.NewSession(agent, harness.Ask)
		s.Play()
		expect.Lacks(t, "request", lastRequest(m), `"model":"`+name, `"effort":"xhigh"`)

		s.Update(&pb.UpdateSessionRequest{Model: new(name), ReasoningEffort: new("xhigh")})
		s.Play()
		expect.Contains(t, "request", lastRequest(m), `"model":"`+name, `"effort":"xhigh"`)
	})
}

func TestHasTheCapabilitiesThatItDeclares(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Ask)
		reason := expect.Reason(m.Submit(m.Ctx, &pb.SubmitRequest{
			AppSessionId: s.ID, OperationId: uuid.NewString(), Text: m.Model.Script(), SpeedMode: pb.SpeedMode_SPEED_MODE_FAST,
		}))
		if !slices.Contains(s.Get().GetCapabilities(), pb.Capability_CAPABILITY_SPEED_MODE) {
			expect.Equal(t, "reason", reason, "CAPABILITY_MISSING")
			return
		}
		expect.Equal(t, "reason", reason, "")
		s.AwaitSuccess()
		expect.Contains(t, "fast request", lastRequest(m), `"service_tier":"priority"`)
		s.Play()
		expect.Lacks(t, "next request", lastRequest(m), `"service_tier":"priority"`)
	})
}

func TestSendsTextAsText(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Ask)
		first := s.Play()
		s.Submit("/clear " + m.Model.Script(model.Step{Text: "Still here."}))
		s.AwaitSuccess()
		s.AwaitRow("agent Still here.")
		expect.Contains(t, "request", lastRequest(m), first, "/clear Play")

		m.Write(filepath.Join(m.Home, "diary"), "Dear diary.")
		for _, mention := range []string{"@" + m.Home + "/diary", "@~/diary", "@../home/diary", `@"` + m.Home + `/diary"`} {
			s.Submit("See " + mention + " now.")
			s.AwaitSuccess()
			expect.Lacks(t, mention, lastRequest(m), "Dear diary.")
		}
	})
}

func TestContinuesAfterAFullRestart(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Ask)
		first := s.Play(model.Step{Text: "The password is swordfish."})
		m.Restart()
		second := s.Play()

		expect.Contains(t, "what the model was told", lastRequest(m), first, "swordfish", second)
		expect.Equal(t, "timeline", s.Outline(), []string{"user " + first, "agent The password is swordfish.", "end", "user " + second, "agent Done.", "end"})
	})
}

func TestSaysWhenItStartsAfresh(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Ask)
		first := s.Play()
		m.MustCLI("down")
		expect.NoError(t, os.RemoveAll(filepath.Join(m.Home, ".codex", "sessions")))
		expect.NoError(t, os.RemoveAll(filepath.Join(m.Home, ".claude", "projects")))
		m.Up()
		s.Play()

		expect.Lacks(t, "request", lastRequest(m), first)
		expect.Contains(t, "timeline", strings.Join(s.Outline(), "\n"), first, "starts afresh")
	})
}

func TestDropsTextThatWasCutAndRetried(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s, release := m.NewSession(agent, harness.Ask), make(chan struct{})
		s.Send(model.Step{Text: "Said once only.", Hold: release, BreakOnce: true})
		s.AwaitRow("agent(OPEN) Said")
		close(release)
		s.AwaitSuccess()
		said := slices.DeleteFunc(s.Outline(), func(line string) bool { return !strings.HasPrefix(line, "agent") })
		expect.Equal(t, "messages", said, []string{"agent Said once only."})
	})
}

func TestBackgroundCommandOutlivesItsRun(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		const command = "until test -e go; do sleep 0.1; done; exit 3"
		s := m.NewSession(agent, harness.Full)
		s.Play(model.Step{Command: command, Background: true})
		s.AwaitRow("command(BACKGROUND) " + command)

		s.Play(model.Step{Text: "Meanwhile."})
		m.Write("go", "")
		s.AwaitRow("command(FAILED) " + command + " → 3")
		if agent == pb.Agent_AGENT_CLAUDE {
			// Claude begins a turn of its own about it, and only then is out of work.
			expect.Eventually(t, "Claude to exit", func() bool { return len(m.AgentPIDs(agent)) == 0 })
			s.AwaitSuccess()
			outline := s.Outline()
			expect.Equal(t, "the last run", outline[len(outline)-4:], []string{"agent Meanwhile.", "end", "agent Done.", "end"})
		}
	})
}

func TestReportsItself(t *testing.T) {
	m := harness.Start(t)
	listed, err := m.ListAgents(m.Ctx, new(pb.ListAgentsRequest))
	expect.NoError(t, err)
	expect.Equal(t, "agents", len(listed.GetAgents()), 2)
	for _, status := range listed.GetAgents() {
		expect.Equal(t, "problem", status.GetProblem(), "")
		expect.Equal(t, "program", status.GetProgram(), m.Env[harness.AgentVariable(status.GetAgent())])
		expect.Contains(t, "version", m.Run(m.Command(m.Ctx, status.GetProgram(), "--version")).Stdout, status.GetVersion())
		if status.GetVersion() == "" || len(status.GetModels()) == 0 {
			t.Errorf("no version or no models: %v", status)
		}
	}
	expect.Equal(t, "requests to the model", len(m.Model.Requests()), 0)
}
