package conformance_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestSubagentHasItsOwnTimeline(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		m.EnableSubagents()
		s, release := m.NewSession(agent, harness.Ask), make(chan struct{})
		work := "touch made; echo from below; " + harness.Gate("go")
		task := m.Model.Script(model.Step{Preface: "Let me see.", Command: work, Hold: release}, model.Step{Text: "All is well."})
		prompt := s.Play(model.Step{Delegate: task}, model.Step{Text: "Delegated."})

		// It outlives the run.
		thread := s.AwaitSubagent()
		expect.Equal(t, "timeline", s.Outline(), []string{"user " + prompt, "subagent(BACKGROUND)", "agent Delegated.", "end"})
		close(release)
		expect.Eventually(t, "its request", func() bool { return len(s.Get().GetPendingRequests()) > 0 })
		request := s.Answer(harness.Allow)
		expect.Equal(t, "asked", request.GetCommand().GetCommandLine(), work)
		expect.Equal(t, "asker", request.GetThreadId(), thread.ThreadID)
		thread.AwaitRow("command(OPEN) " + work)
		expect.Equal(t, "active run", s.Get().GetActiveRun(), nil)

		// Stopping a later run leaves it alone.
		s.Send(model.Step{Command: "touch other"})
		s.AwaitRequest()
		s.Stop()
		m.Open("go")
		s.AwaitRow("subagent All is well.")
		expect.Equal(t, "its timeline", thread.Outline(), []string{"user " + task, "agent Let me see.", "command " + work + " → 0", "agent All is well."})
		expect.Equal(t, "its output", s.Output(thread.AwaitOutput(harness.Complete)), "from below\n")

		expect.Eventually(t, "its tokens to count", func() bool {
			return s.Get().GetUsage().GetInputTokenCount() == int64(100*len(m.Model.Requests()))
		})

		threads, err := m.ListThreads(m.Ctx, &pb.ListThreadsRequest{AppSessionId: s.ID})
		expect.NoError(t, err)
		expect.Equal(t, "its task", threads.GetRows()[0].GetSubagent().GetPrompt(), task)
		other := m.NewSession(agent, harness.Ask)
		expect.Equal(t, "through another session", expect.Reason(m.ListRows(m.Ctx, &pb.ListRowsRequest{AppSessionId: other.ID, ThreadId: thread.ThreadID})), "THREAD_NOT_FOUND")
	})
}

func TestCrashEndsASubagentsRows(t *testing.T) {
	harness.ForEachAgent(t, func(_ *testing.T, m *harness.Mesh, agent pb.Agent) {
		m.EnableSubagents()
		s := m.NewSession(agent, harness.Full)
		s.Play(model.Step{Delegate: m.Model.Script(model.Step{Command: harness.Sleep})})
		thread := s.AwaitSubagent()
		thread.AwaitRow("command(OPEN) " + harness.Sleep)
		m.Crash("agentbridge")
		s.AwaitRow("subagent(INTERRUPTED)")
		thread.AwaitRow("command(INTERRUPTED) " + harness.Sleep)
		m.AwaitSleeping(0)
	})
}

func TestSubagentsOfCodexsDefaultModel(t *testing.T) {
	m := harness.New(t)
	s := m.NewSession(pb.Agent_AGENT_CODEX, harness.Full)
	s.Update(&pb.UpdateSessionRequest{Model: new("gpt-6.3-astra")})
	innermost := m.Model.Script(model.Step{Command: "echo deep"}, model.Step{Text: "From the depths."})
	s.Play(use("notify_user", "text", "Starting."), model.Step{Delegate: m.Model.Script(model.Step{Delegate: innermost}, model.Step{Text: "Passed on."})})
	s.AwaitRow("notification Starting.")
	s.AwaitRow("subagent Passed on.")
	outer := s.AwaitSubagent()
	outer.AwaitRow("subagent From the depths.")
	outer.AwaitSubagent().AwaitRow("command echo deep → 0")
}

func TestCodexSubagentFollowsAChangeOfMode(t *testing.T) {
	m := harness.New(t)
	m.EnableSubagents()
	s, outside := m.NewSession(pb.Agent_AGENT_CODEX, harness.Full), filepath.Join(m.Home, "outside")
	s.Play(model.Step{Delegate: m.Model.Script(model.Step{Text: "Ready."})}, model.Step{Text: "{result}"})
	s.AwaitRow("subagent Ready.")
	id := regexp.MustCompile(`[0-9a-f-]{36}`).FindString(strings.Join(s.Outline(), " "))

	s.Update(&pb.UpdateSessionRequest{PermissionMode: harness.Plan.Enum()})
	task := m.Model.Script(model.Step{Command: "touch " + outside}, model.Step{Text: "Tried."})
	s.Play(use("multi_agent_v1.resume_agent", "id", id), use("multi_agent_v1.send_input", "target", id, "message", task))
	s.AwaitRow("subagent Tried.")
	expect.Equal(t, "it wrote outside", m.Exists(outside), false)
}
