package api_test

import (
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/fake"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/inprocess"
	"github.com/homebase/homebase/test/model"
)

func TestARunIsStoredWithItsOutputAndUsage(t *testing.T) {
	m := inprocess.Start(t)
	s := m.NewSession(codex, harness.Full)
	prompt := s.Play(
		model.Step{Reasoning: "Hm.", Command: "echo out; exit 3"},
		model.Step{Edit: &model.Edit{Path: m.Path("note"), New: "hello"}},
		model.Step{Text: "All is well."},
	)
	expect.Equal(t, "timeline", s.Outline(), []string{"user " + prompt, "reasoning Hm.", "command(FAILED) echo out; exit 3 → 3", "edit", "agent All is well.", "end"})
	expect.Equal(t, "output", s.Output(s.Commands()[0]), "out\n")
	expect.Equal(t, "the file", m.Read("note"), "hello\n")

	s.Play()
	expect.Equal(t, "the sum over both runs", s.Get().GetUsage(), &pb.TokenUsage{
		InputTokenCount: 4 * fake.InputTokens, CachedTokenCount: 4 * fake.CachedTokens, OutputTokenCount: 4 * fake.OutputTokens,
	})
}

func TestARunGoesOnWhileOtherServicesRestart(t *testing.T) {
	m := inprocess.Start(t)
	s := m.NewSession(codex, harness.Full)
	command := "echo before; " + harness.Gate("gate") + "; echo after"
	prompt := s.Send(model.Step{Command: command})
	s.AwaitOutput(harness.AtLeast(1))

	startOutbox, startArtifacts := m.Stop("outbox"), m.Stop("artifacts")
	m.Open("gate")
	startOutbox()
	startArtifacts()
	s.AwaitSuccess()
	expect.Equal(t, "timeline", s.Outline(), []string{"user " + prompt, "command " + command + " → 0", "agent Done.", "end"})
	expect.Equal(t, "output", s.Output(s.Commands()[0]), "before\nafter\n")
}

func TestTheEndOfAgentbridgeEndsAllWork(t *testing.T) {
	m := inprocess.Start(t)
	s := m.NewSession(codex, harness.Full)
	s.Play(model.Step{Command: harness.Sleep, Background: true})
	s.Send(model.Step{Question: "Which?"})
	s.AwaitRequest()
	behind := s.Send()

	m.Restart("agentbridge")
	s.AwaitRow("command(INTERRUPTED) " + harness.Sleep)
	s.AwaitRow("request(INTERRUPTED)")
	end := s.AwaitEnd()
	expect.Equal(t, "the end", []any{end.GetReason(), end.GetContinuable()}, []any{"MESH_STOPPED", true})
	expect.Equal(t, "queue", s.Queue(), []string{"QUEUED " + behind})
	expect.Equal(t, "background", s.Get().GetBackgroundRunIds(), nil)
}

func TestARunThatTheAgentBeganComesBeforeTheQueue(t *testing.T) {
	m := inprocess.Start(t)
	s := m.NewSession(claude, harness.Full)
	first := s.Play()
	release := make(chan struct{})
	m.Agent.BeginRun(s.ID, model.Step{Text: "One more thing.", Hold: release})
	s.AwaitRow("agent(OPEN) One")
	running := s.Get()
	expect.Equal(t, "the session", []any{running.GetState(), running.GetActiveRun().GetMessageId()}, []any{pb.SessionState_SESSION_STATE_RUNNING, ""})

	second := s.Send()
	close(release)
	s.AwaitSuccess()
	expect.Equal(t, "timeline", s.Outline(), []string{"user " + first, "agent Done.", "end", "agent One more thing.", "end", "user " + second, "agent Done.", "end"})
}

func TestBackgroundWorkEndsByItselfOrOnRequest(t *testing.T) {
	m := inprocess.Start(t)
	s := m.NewSession(codex, harness.Full)
	release := make(chan struct{})
	s.Play(model.Step{Delegate: m.Model.Script(model.Step{Text: "Found it.", Hold: release}), Background: true})
	s.Play(model.Step{Command: harness.Sleep, Background: true})
	runs := s.Get().GetBackgroundRunIds()
	expect.Equal(t, "runs with background work", len(runs), 2)

	close(release)
	s.AwaitRow("subagent Found it.")
	left := s.Commands()[0].GetRunId()
	expect.Equal(t, "what is left", s.Get().GetBackgroundRunIds(), []string{left})
	stop := func(runID string) string {
		return expect.Reason(m.StopBackground(m.Ctx, &pb.StopBackgroundRequest{AppSessionId: s.ID, RunId: runID}))
	}
	expect.Equal(t, "naming a run that has none", stop(s.Rows()[0].GetRunId()), "")
	s.Send(model.Step{Question: "Which?"})
	s.AwaitRequest()
	expect.Equal(t, "during a run", stop(left), "RUN_IN_PROGRESS")
	s.Answer(harness.Deny)
	s.AwaitSuccess()
	expect.Equal(t, "neither stopped it", s.Get().GetBackgroundRunIds(), []string{left})

	expect.Equal(t, "between runs", stop(left), "")
	s.AwaitRow("command(INTERRUPTED) " + harness.Sleep)
	m.AwaitSleeping(0)
}
