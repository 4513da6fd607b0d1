package conformance_test

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func digest(content string) string {
	return fmt.Sprintf("%d bytes, %x", len(content), sha256.Sum256([]byte(content)))
}

// honest checks the promise, and reports whether the output is whole. One that is
// not must say so.
func honest(t *testing.T, s *harness.Session, row *pb.Row, printed string) (whole bool) {
	t.Helper()
	artifact := harness.Artifact(row)
	expect.Equal(t, "complete", artifact.GetComplete(), true)
	stored := s.Output(row)
	expect.Equal(t, "the row's length", artifact.GetByteLength(), int64(len(stored)))
	if !artifact.GetSourceIncomplete() {
		expect.Equal(t, "the output of "+row.GetCommand().GetCommandLine(), digest(stored), digest(printed))
	}
	return !artifact.GetSourceIncomplete()
}

// Claude deletes a quick command's file within milliseconds, so a busy computer
// can miss it. Each attempt must be honest, and one must be whole.
const attempts = 5

func TestShortOutputIsExact(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		invalid := "a\xffb\x00\n"
		if agent == pb.Agent_AGENT_CODEX {
			invalid = "a\uFFFDb\x00\n" // Codex itself records nothing else.
		}
		s := m.NewSession(agent, harness.Full)
		for command, printed := range map[string]string{
			`echo hi`:                       "hi\n",
			`true`:                          "",
			`printf 'a\377b\0\n'`:           invalid,
			`printf '\n  padded \r\n\n'`:    "\n  padded \r\n\n",
			`echo oops >&2; exit 2`:         "oops\n",
			`yes 0123456789 | head -n 5000`: strings.Repeat("0123456789\n", 5000),
		} {
			whole := false
			for i := 0; i < attempts && !whole; i++ {
				s.Play(model.Step{Command: command})
				whole = honest(t, s, s.AwaitOutput(harness.Complete), printed)
			}
			expect.Equal(t, command+" is whole", whole, true)
		}
	})
}

func TestLargeOutput(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Full)
		for _, c := range []struct{ size, exit int }{{3 << 20, 0}, {3 << 20, 1}, {50 << 20, 0}} {
			log := harness.NumberedLines(c.size)
			m.Write("log", log)
			s.Play(model.Step{Command: fmt.Sprint("sleep 0.5; cat log; exit ", c.exit)})
			row := s.Commands()[len(s.Commands())-1]
			expect.Equal(t, "exit code", row.GetCommand().GetExitCode(), int32(c.exit))
			if honest(t, s, row, log) {
				continue
			}
			// Codex drops parts of a burst, and keeps only the ends itself.
			expect.Equal(t, "the agent that lost bytes", agent, pb.Agent_AGENT_CODEX)
			expect.Equal(t, "true length", harness.Artifact(row).GetSourceByteLength(), int64(len(log)))
			ends := s.Ends(row)
			expect.Equal(t, "ends", []bool{strings.HasPrefix(ends, log[:1000]), strings.HasSuffix(ends, log[len(log)-1000:])}, []bool{true, true})
		}
	})
}

func TestOutputIsLive(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		command := harness.Gate("one") + "; echo first; " + harness.Gate("two") + "; echo second"
		s := m.NewSession(agent, harness.Full)
		s.Send(model.Step{Command: command})
		s.AwaitRow("command(OPEN) " + command)
		m.Open("one")
		row := s.AwaitOutput(harness.AtLeast(6))
		expect.Equal(t, "while it runs", []any{s.Output(row), harness.Artifact(row).GetComplete()}, []any{"first\n", false})

		m.Open("two")
		s.AwaitSuccess()
		row = s.Commands()[0]
		expect.Equal(t, "whole", honest(t, s, row, "first\nsecond\n"), true)
		expect.Equal(t, "generation", harness.Artifact(row).GetGeneration(), 1)
	})
}

func TestParallelCommandsKeepTheirOwnOutput(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		// Claude runs side by side only what it knows to be read-only.
		printed, step := map[string]string{}, model.Step{}
		for i := range 5 {
			name := fmt.Sprint("file", i)
			command := "sleep 0.3; cat " + name
			printed[command], step.Commands = strings.Repeat(name+"\n", 1+i%2*3000), append(step.Commands, command)
			m.Write(name, printed[command])
		}
		s := m.NewSession(agent, harness.Full)
		s.Play(step)
		expect.Equal(t, "commands", len(s.Commands()), len(printed))
		for _, row := range s.Commands() {
			expect.Equal(t, "whole", honest(t, s, row, printed[row.GetCommand().GetCommandLine()]), true)
		}
	})
}

func TestOutputOfAnInterruptedCommand(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		log, command := harness.NumberedLines(200<<10), harness.Gate("go")+"; cat log; "+harness.Sleep
		m.Write("log", log)
		s := m.NewSession(agent, harness.Full)
		s.Send(model.Step{Command: command})
		s.AwaitRow("command(OPEN) " + command)
		m.Open("go")
		s.AwaitOutput(harness.AtLeast(len(log)))
		s.Stop()
		expect.Equal(t, "whole", honest(t, s, s.AwaitOutput(harness.Complete), log), true)
	})
}

func TestBackgroundCommandKeepsRecording(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Full)
		s.Play(model.Step{Command: "echo early; " + harness.Gate("one") + "; echo late; " + harness.Gate("two"), Background: true})
		m.Open("one")
		expect.Eventually(t, "the late line", func() bool { return strings.Contains(s.Output(s.AwaitOutput(harness.AtLeast(1))), "late") })
		m.Open("two")
		expect.Equal(t, "whole", honest(t, s, s.AwaitOutput(harness.Complete), "early\nlate\n"), true)
	})
}

// paced prints a log slowly enough for Codex to stream all of it.
func paced(m *harness.Mesh, name string, log string) (command string) {
	const pieces = 12
	for i := range pieces {
		m.Write(fmt.Sprintf("%s/%02d", name, i), log[len(log)*i/pieces:len(log)*(i+1)/pieces])
	}
	return fmt.Sprintf(`%s; for piece in %s/*; do cat "$piece"; sleep 0.1; done`, harness.Gate(name+".go"), name)
}

func TestOutputSurvivesCrashesOfArtifacts(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		log := harness.NumberedLines(1500 << 10)
		command := paced(m, "head", log[:len(log)/2]) + "; " + paced(m, "tail", log[len(log)/2:])
		s := m.NewSession(agent, harness.Full)
		s.Send(model.Step{Command: command})
		s.AwaitRow("command(OPEN) " + command)
		m.Open("head.go")
		s.AwaitOutput(harness.AtLeast(1))
		m.Crash("artifacts")
		m.Crash("outbox")
		m.Open("tail.go")
		m.Crash("artifacts")
		s.AwaitSuccess()
		expect.Equal(t, "whole", honest(t, s, s.AwaitOutput(harness.Complete), log), true)
	})
}

func TestStalledArtifactsDelaysNoApprovalOrStop(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Ask)
		m.Signal("artifacts", syscall.SIGSTOP)
		s.Send(model.Step{Command: "touch a; echo first; sleep 0.5"}, model.Step{Command: "touch b; " + harness.Sleep})
		s.Answer(harness.Allow)
		s.Answer(harness.Allow)
		m.AwaitSleeping(1)
		s.Stop()
		expect.Equal(t, "reason", s.AwaitEnd().GetReason(), "STOPPED")
		expect.Equal(t, "restarts meanwhile", m.Service("artifacts").GetRestarts(), 0)

		m.Signal("artifacts", syscall.SIGCONT)
		expect.Eventually(t, "the first output", func() bool { return harness.Artifact(s.Commands()[0]).GetComplete() })
		expect.Equal(t, "whole", honest(t, s, s.Commands()[0], "first\n"), true)
	})
}

func TestAggregateTakesOverAfterAFailedAppend(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		command := harness.Gate("one") + "; echo first; " + harness.Gate("two") + "; echo second"
		s := m.NewSession(agent, harness.Full)
		free := m.FillDisk("artifacts")
		s.Send(model.Step{Command: command})
		s.AwaitRow("command(OPEN) " + command)
		m.Open("one")
		expect.Eventually(t, "the notice", func() bool { return s.Commands()[0].GetCommand().GetOutputNotice() == api.OutputUnavailable })

		free()
		m.Open("two")
		s.AwaitSuccess()
		row := s.Commands()[0]
		honest(t, s, row, "first\nsecond\n")
		expect.Equal(t, "notice and output", []string{row.GetCommand().GetOutputNotice(), strings.TrimSpace(s.Output(row))}, []string{"", "first\nsecond"})

		m.FillDisk("artifacts")
		s.Play(model.Step{Command: "echo never stored"})
		expect.Equal(t, "on a disk that stays full", api.Output(s.Commands()[1]), &pb.StoredOutput{Notice: api.OutputUnavailable})
	})
}

func TestOutputOfALostAgentIsMarked(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		for _, crash := range []func(){
			func() { m.Crash("agentbridge") },
			func() { expect.NoError(t, syscall.Kill(m.AgentPIDs(agent)[0], syscall.SIGKILL)) },
		} {
			s := m.NewSession(agent, harness.Full)
			command := harness.Gate(s.ID) + "; echo kept; " + harness.Sleep
			s.Send(model.Step{Command: command})
			s.AwaitRow("command(OPEN) " + command)
			m.Open(s.ID)
			s.AwaitOutput(harness.AtLeast(5))
			crash()
			row := s.AwaitOutput(harness.Complete)
			expect.Equal(t, "output", []any{s.Output(row), harness.Artifact(row).GetSourceIncomplete()}, []any{"kept\n", true})
		}
	})
}

func TestLongResultsAndDiffsAreStoredLikeOutput(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		content := harness.NumberedLines(20 << 10)
		m.AddMCPServer(agent, content)
		s := m.NewSession(agent, harness.Full)
		s.Play(model.Step{Edit: &model.Edit{Path: m.Path("long"), New: content + "end"}}, model.Step{MCPTool: harness.MCPTool})

		rows := slices.DeleteFunc(s.Rows(), func(row *pb.Row) bool { return api.Output(row) == nil })
		diff, tool := rows[0].GetFileChange().GetFiles()[0], rows[1].GetToolCall()
		expect.Equal(t, "previews", []any{len(diff.GetDiff()), diff.GetTruncated(), tool.GetResult(), tool.GetTruncated()}, []any{8 << 10, true, content[:8<<10], true})
		expect.Contains(t, "the whole diff", s.Output(rows[0]), "+++ "+m.Path("long"), "+"+content[:40], "\n+end\n")
		expect.Equal(t, "the whole result", honest(t, s, rows[1], content), true)
	})
}

func TestDeletingASessionLeavesNothing(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		kept, s := m.NewSession(agent, harness.Full), m.NewSession(agent, harness.Full)
		kept.Play(model.Step{Command: "echo kept"})
		s.Play(model.Step{Command: harness.Sleep, Background: true})
		s.Send(model.Step{Command: "while echo more; do sleep 0.1; done & " + harness.Sleep})
		m.AwaitSleeping(2)
		s.AwaitOutput(harness.AtLeast(1))

		// Both services crash between the deletion and the removal of the files.
		m.Signal("artifacts", syscall.SIGSTOP)
		expect.Equal(t, "delete", expect.Reason(m.DeleteSession(m.Ctx, &pb.DeleteSessionRequest{AppSessionId: s.ID})), "")
		m.AwaitSleeping(0)
		m.Crash("outbox")
		m.Crash("artifacts")

		expect.Eventually(t, "the files to go", func() bool {
			files, err := filepath.Glob(m.Dir().Data("outputs/*.output"))
			return err == nil && len(files) == 1
		})
		expect.Equal(t, "get", expect.Reason(m.GetSession(m.Ctx, &pb.GetSessionRequest{AppSessionId: s.ID})), "SESSION_NOT_FOUND")
		expect.Contains(t, "the other session's output", kept.Output(kept.Commands()[0]), "kept")
		kept.Play()
	})
}

func TestStopGivesNoOutputToACommandThatNeverRan(t *testing.T) {
	m := harness.New(t)
	s := m.NewSession(pb.Agent_AGENT_CLAUDE, harness.Full)
	s.Send(model.Step{Commands: []string{"touch a; echo one; sleep 0.5; " + harness.Sleep, "touch b; echo two"}})
	m.AwaitSleeping(1)
	s.Stop()
	s.AwaitEnd()
	expect.Equal(t, "the second command's output", harness.Artifact(s.Commands()[1]), nil)
}

func TestOutputCutShortByAFullDiskCanBePruned(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		command := harness.Gate("one") + "; echo first; " + harness.Gate("two") + "; echo second"
		s := m.NewSession(agent, harness.Full)
		s.Send(model.Step{Command: command})
		s.AwaitRow("command(OPEN) " + command)
		m.Open("one")
		s.AwaitOutput(harness.AtLeast(6))
		free := m.FillDisk("artifacts")
		m.Open("two")
		s.AwaitSuccess()
		free()
		expect.Eventually(t, "pruning to free it", func() bool { return strings.Contains(m.MustCLI("prune"), "now take 0 B") })
		expect.Equal(t, "notice", s.Commands()[0].GetCommand().GetOutputNotice(), api.OutputUnavailable)
	})
}
