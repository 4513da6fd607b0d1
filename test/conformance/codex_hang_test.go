package conformance_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

// deafenCodex keeps the requests that match a pattern from reaching Codex.
func deafenCodex(m *harness.Mesh, pattern string) {
	variable, deaf := harness.AgentVariable(pb.Agent_AGENT_CODEX), filepath.Join(m.Root, "deaf")
	m.Write(deaf, fmt.Sprintf("#!/bin/bash\nexec %q \"$@\" < <(exec grep --line-buffered -Ev %q)\n", m.Env[variable], pattern))
	m.Env[variable] = deaf
}

// startBystander returns a session whose command waits for the gate "finish".
func startBystander(t *testing.T, m *harness.Mesh) *harness.Session {
	t.Helper()
	s := m.NewSession(pb.Agent_AGENT_CODEX, harness.Full)
	finish := model.Step{Command: harness.Gate("finish")}
	// More than once, since the model is asked again after a command's first 30 s.
	s.Send(model.Step{Command: "touch begun"}, finish, finish, finish, model.Step{Command: "touch finished"})
	expect.Eventually(t, "the other session to work", func() bool { return m.Exists("begun") })
	return s
}

func TestASessionThatIgnoresAStopEndsAlone(t *testing.T) {
	m := harness.New(t)
	m.EnableSubagents()
	deafenCodex(m, "turn/interrupt")
	bystander, hung := startBystander(t, m), m.NewSession(pb.Agent_AGENT_CODEX, harness.Full)
	work := []model.Step{{Command: harness.Sleep}, {Command: "touch late"}}
	first := hung.Send(model.Step{Delegate: m.Model.Script(work...)}, work[0], work[1])
	m.AwaitSleeping(2)
	hung.Stop()
	expect.Equal(t, "reason", hung.AwaitEnd().GetReason(), "STOPPED")
	expect.Equal(t, "left running", len(m.Find(harness.Sleep)), 0)
	expect.Lacks(t, "timeline", fmt.Sprint(hung.Outline()), "(OPEN)", "(BACKGROUND)")

	next := hung.Play()
	for _, request := range m.Model.Requests() {
		if request.Prompt == next {
			expect.Contains(t, "the conversation", request.Body, first)
		}
	}
	m.Open("finish")
	bystander.AwaitSuccess()
	expect.Equal(t, "files", []bool{m.Exists("finished"), m.Exists("late")}, []bool{true, false})
}

func TestASessionThatCannotBeClosedWaitsForTheOthers(t *testing.T) {
	m := harness.New(t)
	deafenCodex(m, "turn/interrupt|thread/archive")
	bystander, hung := startBystander(t, m), m.NewSession(pb.Agent_AGENT_CODEX, harness.Full)
	hung.Send(model.Step{Text: "Never finished.", Hold: make(chan struct{})})
	hung.AwaitRow("agent(OPEN) Never")
	hung.Stop()
	expect.Equal(t, "reason", hung.AwaitEnd().GetReason(), "STOPPED")

	next := hung.Send()
	expect.Eventually(t, "the reason for the wait", func() bool { return hung.Get().GetActiveRun().GetRetrying() != "" })
	expect.Equal(t, "sent early", slices.Contains(m.Model.Prompts(), next), false)
	m.Open("finish")
	bystander.AwaitSuccess()
	hung.AwaitSuccess()
}

func TestAStoppedSessionThatGoesOnWorkingIsKilled(t *testing.T) {
	m := harness.New(t)
	deafenCodex(m, "turn/interrupt|thread/archive")
	bystander, hung := startBystander(t, m), m.NewSession(pb.Agent_AGENT_CODEX, harness.Full)
	wake := make(chan struct{})
	prompt := hung.Send(model.Step{Command: harness.Sleep, Hold: wake})
	hung.AwaitRow("user " + prompt)
	hung.Stop()
	expect.Equal(t, "the other session is at work", bystander.Get().GetState(), pb.SessionState_SESSION_STATE_RUNNING)

	close(wake)
	end := bystander.AwaitEnd()
	expect.Equal(t, "reason", end.GetReason(), "AGENT_UNRESPONSIVE")
	expect.Contains(t, "message", end.GetMessage(), "Another session went on working")
	m.AwaitSleeping(0)
}

func TestSessionsOnAFrozenCodexAreToldSo(t *testing.T) {
	m := harness.New(t)
	bystander, stopped := startBystander(t, m), m.NewSession(pb.Agent_AGENT_CODEX, harness.Full)
	stopped.Send(model.Step{Command: harness.Sleep})
	m.AwaitSleeping(1)
	for _, pid := range m.AgentPIDs(pb.Agent_AGENT_CODEX) {
		expect.NoError(t, syscall.Kill(pid, syscall.SIGSTOP))
	}
	stopped.Stop()
	end := bystander.AwaitEnd()
	expect.Equal(t, "reason", end.GetReason(), "AGENT_UNRESPONSIVE")
	expect.Contains(t, "message", end.GetMessage(), "stopped answering")
}
