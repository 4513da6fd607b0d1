package e2e_test

import (
	"bytes"
	"os"
	"os/exec"
	"testing"

	"github.com/creack/pty"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

// unread runs a command as `2>&1 | head` leaves it, and returns its exit status.
func unread(t *testing.T, m *harness.Mesh, args ...string) int {
	t.Helper()
	reader, writer, err := os.Pipe()
	expect.NoError(t, err)
	defer writer.Close()
	expect.NoError(t, reader.Close())
	command := m.Homebase(m.Ctx, args...)
	command.Stdout, command.Stderr = writer, writer
	_ = command.Run() // The status says it all.
	return command.ProcessState.ExitCode()
}

func TestRunOutlastsItsReader(t *testing.T) {
	m := harness.Start(t)
	s := m.NewSession(codex, harness.Full)
	work := func() string {
		return m.Model.Script(model.Step{Command: "touch one"}, model.Step{Command: "touch two"})
	}

	expect.Equal(t, "status", unread(t, m, "run", "--session", s.ID, work()), 0)
	expect.Equal(t, "its run", s.Get().GetLastRunEnd().GetOutcome(), pb.RunOutcome_RUN_OUTCOME_SUCCEEDED)
	expect.Equal(t, "its last step", m.Exists("two"), true)
	expect.Equal(t, "with requests to deny", unread(t, m, "run", "--session", s.ID, "--permission-mode=ask", work()), 3)

	commitNothing(m)
	m.MustCLI("trust")
	m.MustCLI("project", "set", "--setup=echo Setting up.")
	expect.Equal(t, "after a set-up that prints", unread(t, m, "run", "--agent=codex", "--worktree=task", m.Model.Script()), 0)
}

func TestCommandsActWithoutAReader(t *testing.T) {
	m := harness.Start(t)
	s := m.NewSession(codex, harness.Ask)
	m.Write("notes.txt", "Notes.")
	unread(t, m, "send", s.ID, "--attach=notes.txt", m.Model.Script(model.Step{Command: "touch file"}))
	s.AwaitRequest()
	unread(t, m, "watch", s.ID) // It ends, and takes nothing with it.
	unread(t, m, "approve", s.ID)
	s.AwaitSuccess()
	expect.Equal(t, "the command ran", m.Exists("file"), true)
}

// hangUpAtThePrompt closes a command's terminal once it asks about a request.
func hangUpAtThePrompt(t *testing.T, command *exec.Cmd) {
	t.Helper()
	terminal, err := pty.Start(command)
	expect.NoError(t, err)
	// Read here, since a read in progress would keep the terminal open.
	var screen []byte
	for chunk := make([]byte, 4096); !bytes.Contains(screen, []byte("Allow?")); {
		count, err := terminal.Read(chunk)
		expect.NoError(t, err)
		screen = append(screen, chunk[:count]...)
	}
	expect.NoError(t, terminal.Close())
}

// With SIGHUP ignored, the commands live to read from the closed terminal.
func TestClosingATerminalDecidesNothing(t *testing.T) {
	m := harness.Start(t)
	s := m.NewSession(codex, harness.Ask)
	ignoringHangUp := func(args ...string) *exec.Cmd {
		return m.Command(m.Ctx, "sh", append([]string{"-c", `trap '' HUP; exec homebase "$@"`, "sh"}, args...)...)
	}
	run := ignoringHangUp("run", "--session", s.ID, m.Model.Script(model.Step{Command: "touch one"}, model.Step{Command: "touch two"}))
	watch, approve, plainWatch := ignoringHangUp("watch", s.ID), ignoringHangUp("approve", s.ID), m.Homebase(m.Ctx, "watch", s.ID)
	for _, command := range []*exec.Cmd{run, watch, approve, plainWatch} {
		hangUpAtThePrompt(t, command)
	}
	_, _ = approve.Wait(), plainWatch.Wait()

	s.Answer(harness.Allow)
	s.Answer(harness.Allow)
	s.AwaitSuccess()
	_, _ = run.Wait(), watch.Wait()
	expect.Equal(t, "files", []bool{m.Exists("one"), m.Exists("two")}, []bool{true, true})
	expect.NoError(t, m.Ctx.Err()) // Or they were killed.
}

func TestCtrlDAtAPromptDenies(t *testing.T) {
	m := harness.Start(t)
	run := openTerminal(t, m.Homebase(m.Ctx, "run", "--agent=codex", m.Model.Script(model.Step{Command: "touch file"})))
	run.expect("Allow?", "\x04")
	expect.Equal(t, "status and file", []any{run.exitStatus(), m.Exists("file")}, []any{3, false})
}
