// Package cli is what the commands of homebase share: where a command acts, how it gets
// a client, and how it talks to the user. Each folder below has a group of commands, and
// root puts them together. None holds rules: they call the API and show what comes back.
package cli

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/daemon"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/logging"
)

// An Env is the setting in which a command runs.
type Env struct {
	Console
	Dir home.Dir
	// Self is how the user can type this program.
	Self string
	// Remote and Project are the flags that say where a command acts.
	Remote, Project string
	Root            *cobra.Command

	program string // the path of this executable
}

// NewEnv gives a root command the flags that all commands have, and returns the Env that
// they fill in.
func NewEnv(root *cobra.Command) *Env {
	e := &Env{Root: root}
	root.PersistentFlags().BoolVar(&e.JSON, "json", false, "print JSON")
	root.PersistentFlags().StringVar(&e.Remote, "remote", "", "work on the paired computer with this `name`")
	_ = root.RegisterFlagCompletionFunc("remote", CompleteRemote)
	return e
}

// envKey carries the Env through cobra, which passes a command nothing but a context.
type envKey struct{}

func envOf(command *cobra.Command) *Env { return command.Context().Value(envKey{}).(*Env) }

// Execute runs the command line and returns the exit status.
func (e *Env) Execute() int {
	ctx, stop := signal.NotifyContext(logging.EnsureRequestID(context.Background()), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second Ctrl-C is not caught.

	e.Out = view.NewScreen(os.Stdout)
	e.Err = view.NewScreen(os.Stderr)
	self, _ := os.Executable() // If that is unknown, PATH has to find it.
	e.program = cmp.Or(self, "homebase")
	e.Self = invocation(e.program)
	understood := false
	e.Root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		if err := cmp.Or(command.ValidateRequiredFlags(), command.ValidateFlagGroups()); err != nil {
			return err
		}
		understood = true
		return e.prepare(command)
	}
	command, err := e.Root.ExecuteContextC(context.WithValue(ctx, envKey{}, e))
	err = cmp.Or(err, e.outputError())
	if err == nil {
		return 0
	}
	if !understood {
		err = fault.Invalid.New("%s\nSee `%s --help`.", err, command.CommandPath())
	}
	e.printError(err)
	return fault.From(err).Kind.ExitStatus()
}

// prepare completes the Env for a command. It refuses what would otherwise happen somewhere
// that was not meant, as with an empty variable in a script.
func (e *Env) prepare(command *cobra.Command) (err error) {
	flags := command.Flags()
	// Few commands have these.
	e.Project, _ = flags.GetString("project")
	e.Yes, _ = flags.GetBool("yes")
	e.Encoding, _ = flags.GetString("encoding")
	switch {
	case flags.Changed("remote") && e.Remote == "":
		return fault.Invalid.New("Name a computer with --remote, or leave it out to work on this one.")
	case flags.Changed("project") && e.Project == "":
		return fault.Invalid.New("Name a folder with --project, or leave it out.")
	case e.Remote != "" && WhyLocal(command) != "":
		name := strings.TrimPrefix(command.CommandPath(), e.Root.Name()+" ")
		return fault.Invalid.Because(reason.LocalCommand, "`%s` does not work with --remote: %s.", name, WhyLocal(command))
	}
	e.Dir, err = home.Locate()
	return err
}

// invocation is the program's name if PATH leads to this very file, and otherwise its path.
func invocation(program string) string {
	if daemon.FindOnPath(program) != "" {
		return "homebase"
	}
	return shellquote.Join(program)
}
