package root

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/test/expect"
)

func TestEveryCommandDeclaresItsReach(t *testing.T) {
	root := New(nil, nil).Root
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	var check func(*cobra.Command)
	check = func(parent *cobra.Command) {
		for _, command := range parent.Commands() {
			if cli.WhyLocal(command) == cli.Undeclared {
				t.Errorf("`%s` needs cli.AlsoRemote or cli.LocalOnly", command.CommandPath())
			}
			check(command)
		}
	}
	check(root)
}

func TestACommandThatDeclaresNothingIsLocal(t *testing.T) {
	for parent, want := range map[string]string{
		"":      cli.Undeclared,
		"queue": cli.Undeclared,
		"relay": "it concerns only the computer on which it is typed",
	} {
		command, _, err := New(nil, nil).Root.Find(strings.Fields(parent))
		expect.NoError(t, err)
		added := &cobra.Command{Use: "novelty"}
		command.AddCommand(added)
		expect.Equal(t, added.CommandPath(), cli.WhyLocal(added), want)
	}
}

func TestHintsActWhereTheCommandDid(t *testing.T) {
	for _, c := range []struct{ remote, line, want string }{
		{"", "trust", "`hb trust`"},
		{"", "project set --agent NAME", "`hb project set --agent NAME --project 'my app'`"},
		{"", `run --session 3f2a "..."`, "`hb run --session 3f2a \"...\"`"},
		{"home", "watch 3f2a", "`hb --remote home watch 3f2a`"},
		{"home", "worktree", "`hb --remote home worktree --project 'my app'`"},
		{"home", "trust", "`homebase trust` on home"},
		{"home", "devices revoke 9c41", "`homebase devices revoke 9c41` on home"},
		{"home", "profile add work", "`homebase profile add work` on home"},
		{"home", "profile set work", "`hb --remote home profile set work`"},
	} {
		e := New(nil, nil)
		e.Self, e.Remote, e.Project = "hb", c.remote, "my app"
		expect.Equal(t, c.line, e.Hint("%s", c.line), c.want)
	}
}
