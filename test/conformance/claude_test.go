package conformance_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func awaitClaudesExit(t *testing.T, m *harness.Mesh) {
	t.Helper()
	expect.Eventually(t, "Claude to exit", func() bool { return len(m.AgentPIDs(pb.Agent_AGENT_CLAUDE)) == 0 })
}

func TestARunEndsBeforeTheNextBegins(t *testing.T) {
	m := harness.New(t)
	s := m.NewSession(pb.Agent_AGENT_CLAUDE, harness.Full)
	// The first run's end waits for its output, while Claude reacts to the background command.
	m.Signal("artifacts", syscall.SIGSTOP)
	s.Send(model.Step{Command: harness.Gate("finish"), Background: true}, model.Step{Command: "echo hello"}, model.Step{Text: "Started."})
	s.AwaitRow("agent Started.")
	m.Open("finish")
	awaitClaudesExit(t, m)
	m.Signal("artifacts", syscall.SIGCONT)

	var runs, ends []string
	expect.Eventually(t, "both runs to end", func() bool {
		runs, ends = nil, nil
		for _, row := range s.Rows() {
			runs = append(runs, row.GetRunId())
			if row.GetRunEnd() != nil {
				ends = append(ends, row.GetRunId())
			}
		}
		return len(ends) == 2
	})
	expect.Equal(t, "the runs of the rows", slices.Compact(runs), ends)
}

func TestATurnThatClaudeCouldNotSaveIsRecapped(t *testing.T) {
	t.Parallel()
	for name, last := range map[string]model.Step{"succeeded": {Text: "It is in the shed."}, "failed": {Status: 500}} {
		t.Run(name, func(t *testing.T) {
			m := harness.New(t)
			s := m.NewSession(pb.Agent_AGENT_CLAUDE, harness.Full)
			s.Play()
			awaitClaudesExit(t, m)
			transcript := m.Transcript(pb.Agent_AGENT_CLAUDE, s.Get().GetAgentThreadId())
			saved := m.Read(transcript)

			// Every write to that device fails for lack of space.
			lost := s.Send(model.Step{Command: "ln -sf /dev/full " + transcript}, model.Step{Command: "echo looking for the spade"}, last)
			s.AwaitEnd()
			expect.Eventually(t, "a notice", func() bool { return strings.Contains(fmt.Sprint(s.Outline()), "its disk is full") })
			expect.Lacks(t, "the timeline", fmt.Sprint(s.Outline()), "unknown")

			expect.NoError(t, os.Remove(transcript))
			m.Write(transcript, saved)
			m.Restart()
			s.Play()
			expect.Contains(t, "what the model is told", lastRequest(m), lost, "looking for the spade", last.Text)
			s.Play()
			expect.Equal(t, "recaps", strings.Count(lastRequest(m), "The disk was full"), 1)
		})
	}
}

func TestClaudesOutputIsFoundWhereverItsTemporaryFolderIs(t *testing.T) {
	t.Parallel()
	for name, move := range map[string]func(m *harness.Mesh, folder string){
		"by the wrapper": func(m *harness.Mesh, folder string) {
			m.MustCLI("trust")
			m.MustCLI("project", "set", "--wrapper=env TMPDIR="+folder)
		},
		"by its settings": func(m *harness.Mesh, folder string) {
			writeClaudeSettings(m, fmt.Sprintf(`{"env": {"CLAUDE_CODE_TMPDIR": %q}}`, folder))
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := harness.New(t)
			s, folder, log := m.NewSession(pb.Agent_AGENT_CLAUDE, harness.Full), filepath.Join(m.Root, "elsewhere"), harness.NumberedLines(1<<20)
			expect.NoError(t, os.Mkdir(folder, 0o700))
			move(m, folder)
			m.Write("log", log)

			// Of a command that fails, Claude itself keeps only the start.
			s.Send(model.Step{Command: "cat log; " + harness.Gate("finish") + "; exit 1"})
			s.AwaitOutput(harness.AtLeast(len(log)))
			m.Open("finish")
			s.AwaitSuccess()
			expect.Equal(t, "the output is whole", s.Output(s.AwaitOutput(harness.Complete)) == log, true)
		})
	}
}
