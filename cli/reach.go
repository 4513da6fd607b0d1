package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/homebase/homebase/cli/view"
)

// reachKey is the annotation that says why a command does not work with --remote, and is
// empty for one that does.
const reachKey = "why-local"

// Undeclared keeps a command that declares no reach from acting on this computer when
// another was meant.
const Undeclared = "it has not been made to work there"

// AlsoRemote returns the annotations of a command that works with --remote. Its
// subcommands have to say so for themselves.
func AlsoRemote() map[string]string { return map[string]string{reachKey: ""} }

// LocalOnly returns the annotations of a command that, with its subcommands, does not
// work with --remote.
func LocalOnly(why string) map[string]string { return map[string]string{reachKey: why} }

// WhyLocal returns why a command does not work with --remote, or "" if it does.
func WhyLocal(command *cobra.Command) string {
	if why, declared := command.Annotations[reachKey]; declared {
		return why
	}
	for ; command.HasParent(); command = command.Parent() {
		if why := command.Annotations[reachKey]; why != "" {
			return why
		}
		if addedByCobra(command) {
			return ""
		}
	}
	return Undeclared
}

func addedByCobra(command *cobra.Command) bool {
	return command.Parent() == command.Root() && slices.Contains([]string{"help", "completion", cobra.ShellCompRequestCmd}, command.Name())
}

// Hint returns a command for the user to type, such that it acts where this one does.
func (e *Env) Hint(format string, args ...any) string {
	line := fmt.Sprintf(format, args...)
	command, _, _ := e.Root.Find(strings.Fields(line)) // At worst it is the root.
	// A command that has --session is hinted with it, and that rules out --project.
	if e.Project != "" && command.Flag("project") != nil && command.Flag("session") == nil {
		line += " --project " + view.OneLine(shellquote.Join(e.Project))
	}
	switch {
	case e.Remote == "":
		return "`" + e.Self + " " + line + "`"
	case WhyLocal(command) == "":
		return "`" + e.Self + " --remote " + e.Remote + " " + line + "`"
	default:
		return "`homebase " + line + "` on " + e.Remote
	}
}
