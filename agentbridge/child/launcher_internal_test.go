package child

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/homebase/homebase/internal/proc"
	"github.com/homebase/homebase/test/expect"
)

// startAgent runs a script as an agent, and returns the process id that it prints.
func startAgent(t *testing.T, script string) (l *Launcher, agent *Process, command int) {
	t.Helper()
	l, err := NewLauncher(t.TempDir(), func() {})
	expect.NoError(t, err)
	t.Cleanup(l.Close)
	agent, err = l.Start(Program{Title: "Sample", Name: "sh"}, nil, nil, "-c", script)
	expect.NoError(t, err)
	printed := make(chan string)
	go func() {
		for line := range agent.Lines() {
			printed <- strings.TrimSpace(string(line))
		}
	}()
	command, err = strconv.Atoi(<-printed)
	expect.NoError(t, err)
	return l, agent, command
}

func TestCommandsEndWithAnAgentThatIsKilled(t *testing.T) {
	_, agent, command := startAgent(t, "setsid sh -c 'echo $$; sleep 600' & wait")
	expect.NoError(t, agent.command.Process.Kill())
	<-agent.exited

	_, alive := proc.StartTime(command)
	expect.Equal(t, "the command lives", alive, false)
}

func TestCloseLetsAnAgentFinishAndStillEndsItsCommands(t *testing.T) {
	token := filepath.Join(t.TempDir(), "token")
	l, agent, command := startAgent(t, "setsid env -i sleep 600 & echo $!; cat; echo refreshed > "+token)
	agent.program.ExitsAtEOF = true
	l.Close()

	saved, err := os.ReadFile(token)
	expect.NoError(t, err)
	expect.Equal(t, "the token", string(saved), "refreshed\n")
	_, alive := proc.StartTime(command)
	expect.Equal(t, "the command lives", alive, false)
}
