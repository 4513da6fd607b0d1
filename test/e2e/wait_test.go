package e2e_test

import (
	"regexp"
	"strings"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/kept"
	"github.com/homebase/homebase/test/model"
)

func TestWaitGivesTheStatusThatRunWould(t *testing.T) {
	m := harness.Start(t)
	detach := func(steps ...model.Step) string {
		return strings.TrimSpace(m.MustCLI("run", "--detach", "--agent=codex", m.Model.Script(steps...)))
	}
	release := make(chan struct{})
	slow, failing, asking := detach(model.Step{Text: "Late.", Hold: release}), detach(model.Step{Status: 400}), detach(model.Step{Command: "touch file"})

	m.Session(asking).AwaitRequest()
	impatient := m.CLI("wait", "--timeout=1s", asking[:8])
	expect.Equal(t, "a timeout, which stops nothing", []any{impatient.Status, m.Session(asking).TurnStates()}, []any{124, []string{"RUNNING"}})
	expect.Equal(t, "a mistyped id", m.CLI("wait", slow, "absent").Status, 5)

	m.MustCLI("send", slow, m.Model.Script(model.Step{Text: "Queued."}))
	waiting := m.Homebase(m.Ctx, "wait", slow)
	expect.NoError(t, waiting.Start())
	m.Crash("outbox")
	close(release)
	expect.NoError(t, waiting.Wait())
	expect.Equal(t, "both turns", m.Session(slow).TurnStates(), []string{"SUCCEEDED", "SUCCEEDED"})

	m.Session(asking).Answer(harness.Deny)
	expect.Equal(t, "a denial", m.CLI("wait", asking).Status, 3)
	several := m.CLI("wait", slow, failing, asking)
	expect.Equal(t, "several", []any{several.Status, several.Stdout}, []any{1, slow[:8] + " succeeded\n" + failing[:8] + " failed\n" + asking[:8] + " succeeded\n"})

	s := m.Session(slow)
	s.Send(model.Step{Command: "touch file"})
	s.AwaitRequest()
	behind := s.Submit("Behind.")
	s.Stop()
	held := m.CLI("wait", slow)
	expect.Equal(t, "a held queue", held.Status, 1)
	expect.Contains(t, "its advice", held.Stderr, "queue resume")
	m.MustCLI("queue", "cancel", slow, behind)
	expect.Equal(t, "a stopped turn", m.CLI("wait", slow).Status, 130)
	expect.Equal(t, "no turn at all", m.CLI("wait", m.NewSession(codex, harness.Ask).ID).Status, 0)
}

func TestWaitOutlastsSubagents(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		m.EnableSubagents()
		m.Up()
		s := m.NewSession(agent, harness.Full)
		release := make(chan struct{})
		s.Play(model.Step{Delegate: m.Model.Script(model.Step{Command: "touch below", Hold: release}), Background: true}, model.Step{Text: "Delegated."})
		expect.Equal(t, "after the run", s.TurnStates(), []string{"RUNNING"})
		close(release)
		m.MustCLI("wait", s.ID)
		expect.Equal(t, "after the wait", []any{s.TurnStates(), m.Exists("below"), s.Get().GetState()}, []any{[]string{"SUCCEEDED"}, true, pb.SessionState_SESSION_STATE_IDLE})
	})
}

func TestWaitOutlastsACodexSubagentThatIsGivenMoreWork(t *testing.T) {
	m := harness.New(t)
	m.EnableSubagents()
	s := m.NewSession(codex, harness.Full)
	s.Play(model.Step{Delegate: m.Model.Script(model.Step{Text: "Ready."})}, model.Step{Text: "{result}"})
	m.MustCLI("wait", s.ID)
	id := regexp.MustCompile(`[0-9a-f-]{36}`).FindString(strings.Join(s.Outline(), " "))

	release := make(chan struct{})
	task := m.Model.Script(model.Step{Command: "touch below", Hold: release})
	resumed := make(chan struct{})
	s.Send(model.Step{Tool: "multi_agent_v1.send_input", Input: map[string]any{"target": id, "message": task}}, model.Step{Text: "Passed on.", Hold: resumed})
	expect.Eventually(t, "the subagent to work", func() bool { return len(s.Get().GetBackgroundRunIds()) > 0 })
	close(resumed)
	s.AwaitSuccess()
	expect.Equal(t, "after the run", s.TurnStates(), []string{"SUCCEEDED", "RUNNING"})
	close(release)
	m.MustCLI("wait", s.ID)
	expect.Equal(t, "after the wait", []any{s.TurnStates(), m.Exists("below")}, []any{[]string{"SUCCEEDED", "SUCCEEDED"}, true})
}

func TestKeptSessionsHaveTheirTurns(t *testing.T) {
	forEachKeptFolder(t, func(t *testing.T, m *harness.Mesh, record kept.Record) {
		m.Up()
		for id := range record.Held {
			s := m.Session(id)
			expect.Equal(t, "turns", s.TurnStates(), []string{"SUCCEEDED", "FAILED"})
			expect.Equal(t, "the hold", s.Get().GetHoldKind(), pb.HoldKind_HOLD_KIND_RUN_UNFINISHED)
			edits, err := m.ListEdits(m.Ctx, &pb.ListEditsRequest{AppSessionId: id, TurnId: s.Turns()[0].GetId()})
			expect.NoError(t, err)
			expect.Contains(t, "the whole of a long edit", edits.GetFiles()[0].GetDiff(), "+The end.")
		}
	})
}
