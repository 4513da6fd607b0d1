package e2e_test

import (
	"os"
	"strings"
	"testing"

	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestFollowingWritesNoByteTwice(t *testing.T) {
	m := harness.Start(t)
	s := m.NewSession(codex, harness.Full)
	// Codex never streams the first line, and reports it when the command ends.
	command := "echo early; " + harness.Gate("one") + "; echo middle; " + harness.Gate("two") + "; echo late"
	s.Send(model.Step{Command: command})
	s.AwaitRow("command(OPEN) " + command)

	const missing = "The first 6 bytes are missing"
	followers := []struct {
		file, redirection string
		want, complaint   string
		status            int
	}{
		{"new", ">new", "early\nmiddle\nlate\n", "", 0},
		{"appended", ">>appended", "before\nearly\nmiddle\nlate\n", "", 0},
		{"shared", ">>shared", "middle\nanother writer\nlate\n", missing, 6},
		{"piped", "> >(cat >piped); status=$?; wait $!; exit $status", "middle\nlate\n", missing, 6},
	}
	m.Write("appended", "before\n")
	var checks []func()
	for _, f := range followers {
		follow := m.Command(m.Ctx, "bash", "-c", `"$0" output --follow "$1" `+f.redirection, m.Binary, s.ID)
		var stderr strings.Builder
		follow.Stderr = &stderr
		expect.NoError(t, follow.Start())
		checks = append(checks, func() {
			_ = follow.Wait() // Its status is checked.
			expect.Equal(t, f.file, []any{m.Read(f.file), follow.ProcessState.ExitCode()}, []any{f.want, f.status})
			expect.Contains(t, f.file, stderr.String(), f.complaint)
		})
	}

	m.Open("one")
	for _, f := range followers {
		expect.Eventually(t, "live output in "+f.file, func() bool { return m.Exists(f.file) && strings.HasSuffix(m.Read(f.file), "middle\n") })
	}
	shared, err := os.OpenFile(m.Path("shared"), os.O_WRONLY|os.O_APPEND, 0)
	expect.NoError(t, err)
	_, err = shared.WriteString("another writer\n")
	expect.NoError(t, err)
	expect.NoError(t, shared.Close())
	m.Open("two")
	for _, check := range checks {
		check()
	}
}
