package child

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/homebase/homebase/test/expect"
)

func TestCloseLetsAnAgentFinishAndStillEndsItsCommands(t *testing.T) {
	l := launcherOn(t, thisSystem, t.TempDir())
	token := filepath.Join(t.TempDir(), "token")
	agent, commands := startAgent(t, l, "setsid env -i sleep 600 & echo $!; cat; echo refreshed > "+token, 1)
	agent.program.ExitsAtEOF = true
	l.Close()

	saved, err := os.ReadFile(token)
	expect.NoError(t, err)
	expect.Equal(t, "the token", string(saved), "refreshed\n")
	expect.Equal(t, "survivors", living(commands), nil)
}
