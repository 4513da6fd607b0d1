package conformance_test

import (
	"slices"
	"strings"
	"syscall"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestResumeInTheAgentsOwnTerminal(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		m.EnableSubagents() // Codex offers to upgrade a model that it knows.
		s := m.NewSession(agent, harness.Ask)
		expect.Contains(t, "with nothing to resume", m.CLI("resume", s.ID).Stderr, "Send a message first.")
		first := s.Play(model.Step{Text: "In Homebase."})
		timeline, transcript := said(s), m.Transcript(agent, s.Get().GetAgentThreadId())

		failed := m.CLI("resume", s.ID, "--", "--no-such-flag")
		expect.Contains(t, "an agent that fails", failed.Stderr, "--no-such-flag", "The agent failed")
		expect.Equal(t, "status and hand-over", []any{failed.Status, s.Get().GetHandedOver()}, []any{1, false})

		for _, signal := range []syscall.Signal{syscall.SIGHUP, syscall.SIGTERM} {
			reply := "Before " + signal.String() + "."
			typed := m.Model.Script(model.Step{Text: reply})
			resume := m.ResumeInTerminal(s, typed)
			expect.Eventually(t, "the agent to save the end of its turn", func() bool {
				_, after, _ := strings.Cut(m.Read(transcript), reply)
				return strings.Contains(after, `"task_complete"`) || strings.Contains(after, `"turn_duration"`)
			})
			for range 2 {
				expect.NoError(t, resume.Process.Signal(syscall.SIGINT))
				expect.Equal(t, "handed over after Ctrl-C", s.Get().GetHandedOver(), true)
			}
			waiting := s.Send()
			expect.Equal(t, "queue", s.Queue(), []string{"QUEUED " + waiting})

			expect.NoError(t, resume.Process.Signal(signal))
			_ = resume.Wait()
			timeline = append(timeline, "user "+typed, "agent "+reply)
			expect.Equal(t, "timeline", said(s), timeline)
			expect.Equal(t, "status, hand-over and hold", []any{resume.ProcessState.ExitCode(), s.Get().GetHandedOver(), s.Get().GetQueueHeld()}, []any{130, false, true})

			s.Resume()
			s.AwaitSuccess()
			expect.Contains(t, "what the model was told", lastRequest(m), first, reply, waiting)
			timeline = append(timeline, "user "+waiting, "agent Done.")
		}
		expect.Equal(t, "timeline", said(s), timeline)
	})
}

func TestTakingBackAddsOnlyWhatHappenedElsewhere(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Plan)
		handOver := func() string { return expect.Reason(m.HandOver(m.Ctx, &pb.HandOverRequest{AppSessionId: s.ID})) }
		s.Send(model.Step{Plan: "Do nothing."})
		s.AwaitRequest()
		expect.Equal(t, "during a run", handOver(), "SESSION_BUSY")
		s.Answer(harness.Allow)
		s.AwaitSuccess()

		threadID := s.Get().GetAgentThreadId()
		for _, command := range []string{"/compact", map[pb.Agent]string{pb.Agent_AGENT_CODEX: "/review", pb.Agent_AGENT_CLAUDE: "/context"}[agent]} {
			s.Submit(command)
			s.AwaitSuccess()
			before := said(s)
			expect.Equal(t, "handing over", handOver(), "")
			typed := m.PlayInTerminal(agent, threadID, model.Step{Command: "printf outside"})
			m.Crash("outbox")
			for range 2 {
				expect.Equal(t, "taking back", expect.Reason(m.TakeBack(m.Ctx, &pb.TakeBackRequest{AppSessionId: s.ID})), "")
				expect.Equal(t, "timeline after "+command, said(s), append(before, "user "+typed, "command printf outside → 0", "agent Done."))
			}
		}
		expect.Equal(t, "output", s.Output(commandRow(t, s, "printf outside")), "outside")
	})
}

func TestAConversationInUseElsewhereKeepsTheMessage(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		m.Up()
		command := "touch begun; " + harness.Gate("go") + "; printf late"
		typed := m.Model.Script(model.Step{Command: command})
		terminal := m.Terminal(agent, "", typed)
		expect.NoError(t, terminal.Start())
		expect.Eventually(t, "the conversation to be saved", func() bool { return m.Exists("begun") && len(m.Importable()) == 1 })

		s := m.Import(agent, m.Importable()[0].GetThreadId())
		waiting := s.Send()
		end := s.AwaitEnd()
		expect.Equal(t, "reason", end.GetReason(), string(reason.InUseElsewhere))
		expect.Contains(t, "message", end.GetMessage(), "in use elsewhere")
		expect.Equal(t, "queue", s.Queue(), []string{"FAILED " + waiting})

		m.Open("go")
		expect.NoError(t, terminal.Wait())
		s.Resume()
		s.AwaitSuccess()
		expect.Equal(t, "prompts", m.Model.Prompts(), []string{typed, waiting})
		timeline := slices.DeleteFunc(said(s), func(line string) bool { return line == "end "+string(reason.InUseElsewhere) })
		expect.Equal(t, "timeline", timeline, []string{"user " + typed, "command " + command + " → 0", "agent Done.", "user " + waiting, "agent Done."})
		expect.Equal(t, "output", s.Output(s.Commands()[0]), "late")
	})
}
