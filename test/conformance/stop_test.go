package conformance_test

import (
	"slices"
	"strings"
	"syscall"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestInterruptKillsTheCommandAndHoldsTheQueue(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		// timeout puts its command in a process group of its own.
		const command = "cd . && timeout 900 " + harness.Sleep + " | " + harness.Sleep
		s := m.NewSession(agent, harness.Full)
		first := s.Send(model.Step{Command: command})
		m.AwaitSleeping(2)
		s.AwaitRow("command(OPEN) " + command)
		second, runID := s.Send(), s.Get().GetActiveRun().GetId()
		s.Stop()

		m.AwaitSleeping(0)
		expect.Equal(t, "outcome", s.AwaitEnd().GetOutcome(), pb.RunOutcome_RUN_OUTCOME_INTERRUPTED)
		expect.Equal(t, "timeline", s.Outline(), []string{"user " + first, "command(INTERRUPTED) " + command, "end STOPPED"})
		third := s.Send()
		expect.Equal(t, "held", s.Get().GetQueueHeld(), true)
		expect.Equal(t, "queue", s.Queue(), []string{"QUEUED " + second, "QUEUED " + third})

		s.Resume()
		expect.Equal(t, "late interrupt", expect.Reason(m.Interrupt(m.Ctx, &pb.InterruptRequest{AppSessionId: s.ID, RunId: runID})), "")
		s.AwaitSuccess()
		expect.Equal(t, "prompts", m.Model.Prompts(), []string{first, second, third})
	})
}

func TestInterruptSparesEarlierBackgroundWork(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Full)
		s.Play(model.Step{Command: harness.Sleep, Background: true})
		m.AwaitSleeping(1)
		earlier := m.Find(harness.Sleep)

		s.Send(model.Step{Command: harness.Sleep + "1", Background: true}, model.Step{Command: harness.Sleep + "2"})
		m.AwaitSleeping(3)
		s.Stop()
		m.AwaitSleeping(1)
		expect.Equal(t, "survivor", m.Find(harness.Sleep), earlier)
		s.AwaitRow("command(INTERRUPTED) " + harness.Sleep + "1")
		s.AwaitRow("command(BACKGROUND) " + harness.Sleep)
	})
}

func TestInterruptExpiresAnOpenRequest(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Ask)
		prompt := s.Send(model.Step{Command: "touch late"})
		request := s.AwaitRequest()
		s.Stop()
		s.AwaitRow("end STOPPED")
		expect.Equal(t, "late answer", expect.Reason(m.Respond(m.Ctx, &pb.RespondRequest{AppSessionId: s.ID, RequestId: request.GetId(), Decision: harness.Allow})), "")
		expect.Equal(t, "timeline", s.Outline(), []string{"user " + prompt, "command(INTERRUPTED) touch late", "request(INTERRUPTED)", "end STOPPED"})

		s.Play()
		expect.Equal(t, "ran", m.Exists("late"), false)
	})
}

func TestInterruptKeepsPartialText(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Ask)
		prompt := s.Send(model.Step{Text: "Half a thought.", Hold: make(chan struct{})})
		s.AwaitRow("agent(OPEN) Half")
		s.Stop()
		s.AwaitEnd()
		expect.Equal(t, "timeline", s.Outline(), []string{"user " + prompt, "agent(INTERRUPTED) Half", "end STOPPED"})
	})
}

func TestInterruptAtTheStartLosesNoMessage(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Ask)
		prompt := s.Send(model.Step{Text: "Never finished.", Hold: make(chan struct{})})
		expect.Eventually(t, "the run", func() bool { return s.Get().GetActiveRun() != nil })
		s.Stop()
		expect.Equal(t, "reason", s.AwaitEnd().GetReason(), "STOPPED")

		delivered, kept := slices.Contains(s.Outline(), "user "+prompt), slices.Contains(s.Queue(), "FAILED "+prompt)
		if delivered == kept || kept && len(m.Model.Prompts()) > 0 {
			t.Errorf("timeline %q, queue %q, prompts %q", s.Outline(), s.Queue(), m.Model.Prompts())
		}
	})
}

func TestInterruptKillsAnAgentThatHangs(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Full)
		s.Send(model.Step{Command: harness.Sleep})
		m.AwaitSleeping(1)
		for _, pid := range m.AgentPIDs(agent) {
			expect.NoError(t, syscall.Kill(pid, syscall.SIGSTOP))
		}
		s.Stop()
		expect.Equal(t, "reason", s.AwaitEnd().GetReason(), "STOPPED")
		expect.Equal(t, "left running", len(m.Find(harness.Sleep))+len(m.AgentPIDs(agent)), 0)
		expect.Lacks(t, "timeline", strings.Join(s.Outline(), "\n"), "(OPEN)", "(BACKGROUND)")
		s.Play()
	})
}

func TestStopEndsSubagents(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		m.EnableSubagents()
		s := m.NewSession(agent, harness.Full)
		delegate := model.Step{Delegate: m.Model.Script(model.Step{Command: harness.Sleep})}
		s.Send(delegate, model.Step{Text: "Waiting for it.", Hold: make(chan struct{})})
		s.AwaitRow("agent(OPEN) Waiting")
		m.AwaitSleeping(1)
		s.Stop()
		m.AwaitSleeping(0)

		s.Play(delegate, model.Step{Command: harness.Sleep, Background: true})
		m.AwaitSleeping(2)
		m.MustCLI("stop", s.ID)
		m.AwaitSleeping(0)
		expect.Eventually(t, "the rows to end", func() bool { return len(s.Get().GetBackgroundRunIds()) == 0 })
		s.Play()
	})
}
