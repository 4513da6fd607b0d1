package proc

import (
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/homebase/homebase/test/expect"
)

func tether(t *testing.T, script string) *Tether {
	t.Helper()
	command, err := NewTether(t.Context(), "sh", "-c", script)
	expect.NoError(t, err)
	t.Cleanup(command.Close)
	return command
}

func parsePID(t *testing.T, printed string) (pid int) {
	t.Helper()
	_, err := fmt.Sscan(printed, &pid)
	expect.NoError(t, err)
	return pid
}

func awaitExit(t *testing.T, pid int) {
	t.Helper()
	expect.Eventually(t, "the process to exit", func() bool {
		_, alive := StartTime(pid)
		return !alive
	})
}

func TestStreamGivesBothOutputsAndEndsTheGroup(t *testing.T) {
	var output strings.Builder
	err := tether(t, "sleep 600 & echo $!; echo oops >&2; exit 3").Stream(&output)
	exit, _ := errors.AsType[*exec.ExitError](err)
	expect.Equal(t, "exit status", exit.ExitCode(), 3)
	expect.Contains(t, "output", output.String(), "\noops\n")
	awaitExit(t, parsePID(t, output.String()))
}

func TestStreamEndsACommandWhoseOutputIsRefused(t *testing.T) {
	reader, refusing := io.Pipe()
	expect.NoError(t, reader.Close())
	command := tether(t, "echo hello; sleep 600")
	expect.Equal(t, "the error is the writer's", errors.Is(command.Stream(refusing), io.ErrClosedPipe), true)
	awaitExit(t, command.Process.Pid)
}

func TestAReleasedGroupLivesOn(t *testing.T) {
	command := tether(t, "sleep 600 >/dev/null 2>&1 & echo $!")
	printed, err := command.Output()
	expect.NoError(t, err)
	daemon := identify(parsePID(t, string(printed)))
	t.Cleanup(func() { _ = syscall.Kill(daemon.PID, syscall.SIGKILL) })

	command.Release()
	command.Close()
	expect.Eventually(t, "the daemon to be alone in its group", func() bool {
		group := withDescendants(processTable(), func(p process) bool { return p.group == command.Process.Pid })
		return slices.Equal(group, []identity{daemon})
	})
}
