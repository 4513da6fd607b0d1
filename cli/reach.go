package cli

import (
	"os"
	"strings"
	"sync"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/remote"
)

// undecided keeps a new command from acting on this computer when another was meant.
const undecided = "it has not been made to work there"

// whyLocal returns why a command line, without the program's name, does not work
// with --remote, or "" if it does.
func whyLocal(line string) string {
	name, rest, _ := strings.Cut(line, " ")
	switch name {
	case "run", "sessions", "send", "watch", "output", "approve", "stop", "continue", "mode", "queue", "subagents", "commands",
		"search", "rename", "archive", "export", "delete", "import", "project", "worktree", "usage",
		"get", "read", "status", "doctor", "prune", "call",
		"help", "completion", cobra.ShellCompRequestCmd:
		return ""
	case "profile":
		if rest == "" || rest == "list" || rest == "set" {
			return ""
		}
		return "which config folders the agents use is decided at the computer itself"
	case "up", "down", "restart", "service", "serve":
		return "it starts or stops the mesh that carries the connection"
	case "logs", "token":
		return "it reads the computer's data folder"
	case "open":
		return "it signs in a browser on the computer itself; pair a browser instead, or download a file with `get`"
	case "login", "resume":
		return "it runs the agent's own program in this terminal"
	case "trust":
		return "only someone at the computer may let a project run commands"
	case "link", "unlink", "pair", "devices":
		return "only someone at the computer decides who reaches it"
	case "remote", "relay":
		return "it concerns only the computer on which it is typed"
	default:
		return undecided
	}
}

func commandLine(command *cobra.Command) string {
	return strings.TrimPrefix(command.CommandPath(), command.Root().Name()+" ")
}

// checkReach refuses what would otherwise happen somewhere that was not meant, as
// with an empty variable in a script.
func (a *app) checkReach(command *cobra.Command) error {
	switch line := commandLine(command); {
	case command.Flags().Changed("remote") && a.remote == "":
		return fault.Invalid.New("Name a computer with --remote, or leave it out to work on this one.")
	case command.Flags().Changed("project") && a.project == "":
		return fault.Invalid.New("Name a folder with --project, or leave it out.")
	case a.remote != "" && whyLocal(line) != "":
		return fault.Invalid.Because(reason.LocalCommand, "`%s` does not work with --remote: %s.", line, whyLocal(line))
	default:
		return nil
	}
}

func (a *app) withRemote(body func(*client) error) error {
	computer, err := a.book().Find(a.remote)
	if err != nil {
		return err
	}
	conn := computer.Connect()
	defer conn.Close()
	if !a.json {
		// A screen of its own, because calls wait in any goroutine.
		var mu sync.Mutex
		screen := view.NewScreen(os.Stderr)
		conn.Waiting = func(why error) {
			mu.Lock()
			defer mu.Unlock()
			screen.Line(view.Yellow, "Still trying to reach %s. %s", a.remote, view.OneLine(why.Error()))
		}
	}
	return body(a.newClient(conn))
}

// placed returns how to type a command so that it acts where this one does.
func (a *app) placed(line string) string {
	if name, _, _ := strings.Cut(line, " "); a.project != "" && (name == "project" || name == "worktree" || name == "import") {
		line += " --project " + view.OneLine(shellquote.Join(a.project))
	}
	switch {
	case a.remote == "":
		return "`" + a.self + " " + line + "`"
	case whyLocal(line) == "":
		return "`" + a.self + " --remote " + a.remote + " " + line + "`"
	default:
		return "`homebase " + line + "` on " + a.remote
	}
}

func completeRemote(*cobra.Command, []string, string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	if dir, err := home.Locate(); err == nil {
		names, _ = remote.Book{Dir: dir}.Names()
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
