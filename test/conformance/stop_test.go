package conformance_test

import (
	"slices"
	"strings"
	"syscall"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	. "github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestInterruptKillsTheCommandAndHoldsTheQueue(t *testing.T) {
	ForEachAgent(t, func(t *testing.T, m *Mesh, agent pb.Agent) {
		const command = Sleep + " | " + Sleep
		s := m.NewSession(agent, Full)
		first := s.Send(model.Step{Command: command})
		m.AwaitSleeping(2)
		s.AwaitRow("command(OPEN) " + command)
		second, runID := s.Send(), s.Get().GetActiveRun().GetId()
		s.Stop()

		m.AwaitSleeping(0)
		Equal(t, "outcome", s.AwaitEnd().GetOutcome(), pb.RunOutcome_RUN_OUTCOME_INTERRUPTED)
		Equal(t, "timeline", s.Outline(), []string{"user " + first, "command(INTERRUPTED) " + command, "end STOPPED"})
		third := s.Send()
		Equal(t, "held", s.Get().GetQueueHeld(), true)
		Equal(t, "queue", s.Queue(), []string{"QUEUED " + second, "QUEUED " + third})

		s.Resume()
		Equal(t, "late interrupt", Reason(m.Interrupt(m.Ctx, &pb.InterruptRequest{AppSessionId: s.ID, RunId: runID})), "")
		s.AwaitSuccess()
		Equal(t, "prompts", m.Model.Prompts(), []string{first, second, third})
	})
}

func TestInterruptSparesEarlierBackgroundWork(t *testing.T) {
	ForEachAgent(t, func(t *testing.T, m *Mesh, agent pb.Agent) {
		s := m.NewSession(agent, Full)
		s.Play(model.Step{Command: Sleep, Background: true})
		m.AwaitSleeping(1)
		earlier := m.Find(Sleep)

		s.Send(model.Step{Command: Sleep + "1", Background: true}, model.Step{Command: Sleep + "2"})
		m.AwaitSleeping(3)
		s.Stop()
		m.AwaitSleeping(1)
		Equal(t, "survivor", m.Find(Sleep), earlier)
		s.AwaitRow("command(INTERRUPTED) " + Sleep + "1")
		s.AwaitRow("command(BACKGROUND) " + Sleep)
	})
}

func TestInterruptExpiresAnOpenRequest(t *testing.T) {
	ForEachAgent(t, func(t *testing.T, m *Mesh, agent pb.Agent) {
		s := m.NewSession(agent, Ask)
		prompt := s.Send(model.Step{Command: "touch late"})
		request := s.AwaitRequest()
		s.Stop()
		s.AwaitRow("end STOPPED")
		Equal(t, "late answer", Reason(m.Respond(m.Ctx, &pb.RespondRequest{AppSessionId: s.ID, RequestId: request.GetId(), Decision: Allow})), "")
		Equal(t, "timeline", s.Outline(), []string{"user " + prompt, "command(INTERRUPTED) touch late", "request(INTERRUPTED)", "end STOPPED"})

		s.Play()
		Equal(t, "ran", m.Exists("late"), false)
	})
}

func TestInterruptKeepsPartialText(t *testing.T) {
	ForEachAgent(t, func(t *testing.T, m *Mesh, agent pb.Agent) {
		s := m.NewSession(agent, Ask)
		prompt := s.Send(model.Step{Text: "Half a thought.", Hold: make(chan struct{})})
		s.AwaitRow("agent(OPEN) Half")
		s.Stop()
		s.AwaitEnd()
		Equal(t, "timeline", s.Outline(), []string{"user " + prompt, "agent(INTERRUPTED) Half", "end STOPPED"})
	})
}

func TestInterruptAtTheStartLosesNoMessage(t *testing.T) {
	ForEachAgent(t, func(t *testing.T, m *Mesh, agent pb.Agent) {
		s := m.NewSession(agent, Ask)
		prompt := s.Send(model.Step{Text: "Never finished.", Hold: make(chan struct{})})
		Await(t, "the run", func() bool { return s.Get().GetActiveRun() != nil })
		s.Stop()
		Equal(t, "reason", s.AwaitEnd().GetReason(), "STOPPED")

		delivered, kept := slices.Contains(s.Outline(), "user "+prompt), slices.Contains(s.Queue(), "FAILED "+prompt)
		if delivered == kept || kept && len(m.Model.Prompts()) > 0 {
			t.Errorf("timeline %q, queue %q, prompts %q", s.Outline(), s.Queue(), m.Model.Prompts())
		}
	})
}

func TestInterruptKillsAnAgentThatHangs(t *testing.T) {
	ForEachAgent(t, func(t *testing.T, m *Mesh, agent pb.Agent) {
		s := m.NewSession(agent, Full)
		s.Send(model.Step{Command: Sleep})
		m.AwaitSleeping(1)
		for _, pid := range m.AgentPIDs(agent) {
			Check(t, syscall.Kill(pid, syscall.SIGSTOP))
		}
		s.Stop()
		Equal(t, "reason", s.AwaitEnd().GetReason(), "STOPPED")
		Equal(t, "left running", len(m.Find(Sleep))+len(m.AgentPIDs(agent)), 0)
		Lacks(t, "timeline", strings.Join(s.Outline(), "\n"), "(OPEN)", "(BACKGROUND)")
		s.Play()
	})
}
