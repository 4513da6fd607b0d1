package conformance_test

import (
	"slices"
	"syscall"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

// pause is a command that runs until the test calls goOn.
var pause = model.Step{Command: "touch paused; " + harness.Gate("go-on")}

func awaitPause(t *testing.T, m *harness.Mesh) {
	t.Helper()
	expect.Eventually(t, "the command to start", func() bool { return m.Exists("paused") })
}

func goOn(m *harness.Mesh) { m.Open("go-on") }

func canSwitch(s *harness.Session) bool {
	return slices.Contains(s.Get().GetCapabilities(), pb.Capability_CAPABILITY_SWITCH_MODE)
}

// askFirst tries a mode in the way of a client that asks before work is ended.
func askFirst(m *harness.Mesh, s *harness.Session, mode pb.PermissionMode) error {
	_, err := m.UpdateSession(m.Ctx, &pb.UpdateSessionRequest{AppSessionId: s.ID, PermissionMode: &mode, KeepWork: true})
	return err
}

func TestLoweredModeHoldsFromTheNextCall(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		m.Write("victim", "")
		s := m.NewSession(agent, harness.Full)
		s.Send(pause, model.Step{Command: "rm victim"})
		awaitPause(t, m)

		err := askFirst(m, s, harness.Ask)
		if !canSwitch(s) {
			expect.Equal(t, "refusal", expect.Reason(0, err), "WOULD_END_WORK")
			expect.Contains(t, "its message", err.Error(), "stops the turn")
			expect.Equal(t, "mode after the refusal", s.Get().GetPermissionMode(), harness.Full)
			s.Update(&pb.UpdateSessionRequest{PermissionMode: harness.Ask.Enum()})
			goOn(m)
			expect.Equal(t, "reason", s.AwaitEnd().GetReason(), "MODE_LOWERED")
			s.Send(model.Step{Command: "rm victim"})
		} else {
			expect.NoError(t, err)
			expect.Equal(t, "notice", s.Get().GetModeNotice(), "")
			goOn(m)
		}
		expect.Equal(t, "asked", s.Answer(harness.Deny).GetCommand().GetCommandLine(), "rm victim")
		s.AwaitSuccess()
		expect.Equal(t, "the file is still there", m.Exists("victim"), true)
	})
}

func TestLoweredModeReachesBackgroundSubagents(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		m.EnableSubagents()
		m.Write("victim", "")
		s := m.NewSession(agent, harness.Full)
		s.Play(model.Step{Delegate: m.Model.Script(pause, model.Step{Command: "rm victim"})})
		awaitPause(t, m)

		if err := askFirst(m, s, harness.Ask); !canSwitch(s) {
			expect.Contains(t, "the warning", err.Error(), "ends its background commands and subagents")
			s.Update(&pb.UpdateSessionRequest{PermissionMode: harness.Ask.Enum()})
		}
		goOn(m)
		expect.Equal(t, "asked", denyAll(t, s), canSwitch(s))
		m.MustCLI("down") // Nothing is left that could still remove it.
		expect.Equal(t, "the file is still there", m.Exists("victim"), true)
	})
}

func TestRaisedModeSaysWhenItApplies(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		m.Write("build", "#!/bin/sh\ntouch \"$1\"\n")
		s := m.NewSession(agent, harness.Ask)
		s.Send(pause, model.Step{Command: "./build first"})
		s.Answer(harness.Allow)
		awaitPause(t, m)

		expect.NoError(t, askFirst(m, s, harness.Full))
		if canSwitch(s) {
			expect.Equal(t, "notice", s.Get().GetModeNotice(), "")
			goOn(m)
		} else {
			// Going back to the mode in force lowers nothing.
			expect.NoError(t, askFirst(m, s, harness.Ask))
			expect.NoError(t, askFirst(m, s, harness.Full))
			expect.Contains(t, "notice", s.Get().GetModeNotice(), "from the next turn")
			goOn(m)
			s.Answer(harness.Allow)
		}
		s.AwaitSuccess()
		s.Play(model.Step{Command: "./build second"})
		expect.Equal(t, "built", []bool{m.Exists("first"), m.Exists("second")}, []bool{true, true})
		expect.Equal(t, "notice at the end", s.Get().GetModeNotice(), "")
	})
}

func TestLoweredModeSurvivesACrashOfOutbox(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		m.Write("victim", "")
		s := m.NewSession(agent, harness.Full)
		s.Send(pause, model.Step{Command: "rm victim"})
		awaitPause(t, m)

		m.Signal("agentbridge", syscall.SIGSTOP)
		updated := make(chan error, 1)
		go func() {
			_, err := m.UpdateSession(m.Ctx, &pb.UpdateSessionRequest{AppSessionId: s.ID, PermissionMode: harness.Ask.Enum()})
			updated <- err
		}()
		expect.Eventually(t, "the session to say that the mode is not in force", func() bool { return s.Get().GetModeNotice() != "" })
		m.Signal("outbox", syscall.SIGKILL)
		m.Signal("agentbridge", syscall.SIGCONT)
		<-updated
		expect.Eventually(t, "the mode to be in force", func() bool { return s.Get().GetModeNotice() == "" })

		goOn(m)
		denyAll(t, s)
		expect.Equal(t, "the file is still there", m.Exists("victim"), true)
	})
}

func TestPlanChosenWithinATurnIsCarriedOutInAskMode(t *testing.T) {
	m := harness.New(t)
	s := m.NewSession(pb.Agent_AGENT_CLAUDE, harness.AcceptEdits)
	held := make(chan struct{})
	s.Send(model.Step{Command: "touch paused"}, model.Step{Command: "true", Hold: held}, model.Step{Plan: "1. Edit."}, model.Step{Edit: &model.Edit{Path: m.Path("edited"), New: "x"}})
	awaitPause(t, m)
	s.Update(&pb.UpdateSessionRequest{PermissionMode: harness.Plan.Enum()})
	close(held)

	expect.Equal(t, "asked about a plan", s.Answer(harness.Allow).GetPlan() != nil, true)
	expect.Equal(t, "asked about the edit", len(s.Answer(harness.Deny).GetFileChange().GetFiles()), 1)
	s.AwaitSuccess()
	expect.Equal(t, "mode", s.Get().GetPermissionMode(), harness.Ask)
}

func TestModeCommandAsksBeforeEndingWork(t *testing.T) {
	m := harness.New(t)
	s := m.NewSession(pb.Agent_AGENT_CODEX, harness.Full)
	s.Send(pause)
	awaitPause(t, m)

	unconfirmed := m.CLI("mode", s.ID, "ask")
	expect.Contains(t, "the refusal", unconfirmed.Stderr, "stops the turn", "--yes")
	expect.Equal(t, "mode and state", []any{s.Get().GetPermissionMode(), s.Get().GetState()}, []any{harness.Full, pb.SessionState_SESSION_STATE_RUNNING})
	expect.Contains(t, "a mode that there is not", m.CLI("mode", s.ID, "careful").Stderr, "accept-edits")
	expect.Contains(t, "confirmed", m.MustCLI("mode", s.ID, "ask", "--yes"), "The mode is ask.")
	expect.Equal(t, "reason", s.AwaitEnd().GetReason(), "MODE_LOWERED")
}

func TestReturningToPlanModeHoldsAfterAPlanWasApproved(t *testing.T) {
	m := harness.New(t)
	s := m.NewSession(pb.Agent_AGENT_CODEX, harness.Plan)
	s.Send(model.Step{Plan: "1. Wait."}, pause)
	s.Answer(harness.Allow)
	s.Answer(harness.Allow)
	awaitPause(t, m)

	s.Update(&pb.UpdateSessionRequest{PermissionMode: harness.Plan.Enum()})
	goOn(m)
	expect.Equal(t, "reason", s.AwaitEnd().GetReason(), "MODE_LOWERED")
}
