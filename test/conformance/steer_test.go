package conformance_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

// steerBlocked steers a run that is waiting, and returns once agentbridge has the message.
func steerBlocked(t *testing.T, m *harness.Mesh, s *harness.Session, steps ...model.Step) string {
	before := m.Calls("SteerRun")
	prompt := s.Steer(steps...)
	expect.Eventually(t, "the steer to be handed over", func() bool { return m.Calls("SteerRun") > before })
	return prompt
}

func TestSteerJoinsTheRun(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Full)
		first := s.Send(model.Step{Command: harness.Gate("go")}, model.Step{Text: "On the old course."})
		s.AwaitRow("command(OPEN) " + harness.Gate("go"))
		queued := s.Send()
		steer := steerBlocked(t, m, s, model.Step{Text: "On the new course."})
		m.Crash("outbox") // It offers the steer again.
		m.Open("go")
		s.AwaitRow("user " + queued)
		s.AwaitSuccess()
		expect.Equal(t, "timeline", s.Outline(), []string{
			"user " + first, "command " + harness.Gate("go") + " → 0", "steer " + steer, "agent On the new course.", "end",
			"user " + queued, "agent Done.", "end",
		})
		expect.Equal(t, "prompts", m.Model.Prompts(), []string{first, steer, queued})

		// With no tool call to wait for, Codex cuts its reply short and Claude ends it.
		release := make(chan struct{})
		second := s.Send(model.Step{Text: "A long reply.", Hold: release})
		s.AwaitRow("agent(OPEN) A")
		steer = steerBlocked(t, m, s, model.Step{Text: "Steered again."})
		reply := "agent(INTERRUPTED) A"
		if agent == pb.Agent_AGENT_CLAUDE {
			reply = "agent A long reply."
			m.Crash("outbox") // Nor does this make it arrive twice.
			close(release)
		}
		s.AwaitSuccess()
		expect.Equal(t, "timeline", s.Outline()[8:], []string{"user " + second, reply, "steer " + steer, "agent Steered again.", "end"})

		idle := s.Steer()
		s.AwaitSuccess()
		expect.Equal(t, "with no run to join", s.Outline()[13:], []string{"user " + idle, "agent Done.", "end"})
	})
}

func TestDroppedSteerReturnsToTheQueue(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Full)
		// This keeps one Claude process alive throughout.
		prompts := []string{s.Play(model.Step{Command: harness.Gate("never"), Background: true})}
		for _, drop := range []func(){s.Stop, func() { m.Crash("agentbridge") }} {
			prompts = append(prompts, s.Send(model.Step{Command: harness.Sleep}))
			m.AwaitSleeping(1)
			s.AwaitRow("command(OPEN) " + harness.Sleep)
			steer := steerBlocked(t, m, s)
			drop()
			s.AwaitEnd()
			expect.Equal(t, "queue", s.Queue(), []string{"QUEUED " + steer})

			s.Resume()
			s.AwaitRow("user " + steer)
			s.AwaitSuccess()
			prompts = append(prompts, steer)
			expect.Equal(t, "prompts", m.Model.Prompts(), prompts)
		}
	})
}

func TestReplacesASentMessage(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Full)
		replace := func(messageID, text string) string {
			return expect.Reason(m.Submit(m.Ctx, &pb.SubmitRequest{AppSessionId: s.ID, OperationId: uuid.NewString(), Text: text, ReplaceMessageId: messageID}))
		}
		if !slices.Contains(s.Get().GetCapabilities(), pb.Capability_CAPABILITY_REPLACE_MESSAGE) {
			expect.Equal(t, "reason", replace(uuid.NewString(), "Again."), "CAPABILITY_MISSING")
			return
		}
		kept, wrong, later, right := m.Model.Script(), m.Model.Script(model.Step{Command: "touch made"}), m.Model.Script(), m.Model.Script()
		keptID, wrongID := s.Submit(kept), s.Submit(wrong)
		s.Submit(later)
		s.AwaitRow("user " + later)
		s.AwaitSuccess()

		m.Restart()
		expect.Equal(t, "reason", replace(wrongID, right), "")
		s.AwaitSuccess()
		const notice = "notice A message was replaced, with all that followed it. Files were not restored."
		expect.Equal(t, "timeline", s.Outline(), []string{"user " + kept, "agent Done.", "end", notice, "user " + right, "agent Done.", "end"})
		expect.Contains(t, "request", lastRequest(m), kept, right)
		expect.Lacks(t, "request", lastRequest(m), wrong, later)
		expect.Equal(t, "the file is there", m.Exists("made"), true)
		expect.Equal(t, "again", replace(wrongID, right), "MESSAGE_NOT_REPLACEABLE")

		fresh := m.Model.Script()
		expect.Equal(t, "the first message", replace(keptID, fresh), "")
		s.AwaitSuccess()
		expect.Equal(t, "timeline", s.Outline(), []string{notice, "user " + fresh, "agent Done.", "end"})
		expect.Lacks(t, "request", lastRequest(m), kept, right)
	})
}

func TestReplacingEndsBackgroundWork(t *testing.T) {
	m := harness.New(t)
	m.EnableSubagents()
	s := m.NewSession(pb.Agent_AGENT_CODEX, harness.Full)
	s.Play(model.Step{Delegate: m.Model.Script(model.Step{Command: harness.Sleep})}, model.Step{Command: "nohup " + harness.Sleep + " | cat", Background: true})
	wrong := s.Submit(m.Model.Script())
	s.AwaitSuccess()
	m.AwaitSleeping(2)

	replace := &pb.SubmitRequest{AppSessionId: s.ID, OperationId: uuid.NewString(), Text: m.Model.Script(), ReplaceMessageId: wrong}
	expect.Equal(t, "reason", expect.Reason(m.Submit(m.Ctx, replace)), "")
	s.AwaitSuccess()
	expect.Lacks(t, "timeline", strings.Join(s.Outline(), "\n"), "(OPEN)", "(BACKGROUND)")
	expect.Equal(t, "background work", len(s.Get().GetBackgroundRunIds()), 0)
	m.AwaitSleeping(0)
}
