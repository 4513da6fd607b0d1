package cli

import (
	"testing"

	"github.com/spf13/cobra"

	"github.com/homebase/homebase/test/expect"
)

func TestEveryCommandIsDecidedForRemote(t *testing.T) {
	root := new(app).commands()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for pending := root.Commands(); len(pending) > 0; pending = pending[1:] {
		if line := commandLine(pending[0]); whyLocal(line) == undecided {
			t.Errorf("whyLocal must say whether `%s` works with --remote", line)
		}
		pending = append(pending[:len(pending):len(pending)], pending[0].Commands()...)
	}
	added := &cobra.Command{Use: "novelty"}
	root.AddCommand(added)
	expect.Equal(t, "a new command", whyLocal(commandLine(added)), undecided)
}

func TestHintsActWhereTheCommandDid(t *testing.T) {
	a := &app{self: "hb", remote: "home", project: "my app"}
	expect.Equal(t, "on a session", a.hint("watch %s", "3f2a"), "`hb --remote home watch 3f2a`")
	expect.Equal(t, "in a project", a.hint("worktree"), "`hb --remote home worktree --project 'my app'`")
	expect.Equal(t, "at the computer", a.hint("trust"), "`homebase trust` on home")
}
