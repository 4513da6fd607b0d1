// Package cli is the homebase command. It holds no rules: its commands call the
// public methods on a grpc.ClientConnInterface and show what comes back.
package cli

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/supervisor"
	"github.com/homebase/homebase/cli/version"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/jsoncodec"
	"github.com/homebase/homebase/internal/logging"
)

// An app is what all commands share.
type app struct {
	dir      home.Dir
	services []supervisor.Service
	survey   Survey
	out, err *view.Screen
	json     bool
	// self is how the user can type this program, for hints.
	self string
	// remote and project are the flags that say where a command acts.
	remote, project string
	// noticed is set once there is no more need to say that the mesh is another build.
	noticed bool
}

// A Survey finds the agents without a mesh.
type Survey func(context.Context) []*pb.AgentStatus

// Main runs the command line and returns the exit status.
func Main(services []supervisor.Service, survey Survey) int {
	ctx, stop := signal.NotifyContext(logging.EnsureRequestID(context.Background()), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second Ctrl-C is not caught.

	a := &app{services: services, survey: survey, out: view.NewScreen(os.Stdout), err: view.NewScreen(os.Stderr), self: invocation()}
	root, understood := a.commands(), false
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) (err error) {
		if err := cmp.Or(command.ValidateRequiredFlags(), command.ValidateFlagGroups()); err != nil {
			return err
		}
		understood = true
		if err := a.checkReach(command); err != nil {
			return err
		}
		a.dir, err = home.Locate()
		return err
	}
	command, err := root.ExecuteContextC(ctx)
	if err = cmp.Or(err, a.outputError()); err == nil {
		return 0
	}
	if !understood {
		err = fault.Invalid.New("%s\nSee `%s --help`.", err, command.CommandPath())
	}
	if a.json {
		a.err.JSON(append(jsoncodec.AppendError([]byte(`{"error":`), err), '}'))
	} else {
		a.err.Line(view.Red, "%s", view.Prose(fault.From(err).Message))
	}
	return fault.From(err).Kind.ExitStatus()
}

// Commands returns the commands for their manual. They cannot be run.
func Commands() *cobra.Command { return new(app).commands() }

func (a *app) commands() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:           "homebase",
		Short:         "Run Codex and Claude Code on this computer, and drive them from anywhere",
		Example:       `  homebase run --agent codex "Explain this project"`,
		Version:       version.Name(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print JSON")
	root.PersistentFlags().StringVar(&a.remote, "remote", "", "work on the paired computer with this `name`")
	_ = root.RegisterFlagCompletionFunc("remote", completeRemote)
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, command := range commands {
			command.GroupID = title
		}
		root.AddCommand(commands...)
	}
	group("Working with agents:", a.withProjectFlag(a.runCommand()), a.sessionsCommand(), a.sendCommand(), a.watchCommand(), a.outputCommand(),
		a.approveCommand(), a.stopCommand(), a.continueCommand(), a.modeCommand(), a.queueCommand(), a.subagentsCommand(), a.withProjectFlag(a.slashCommandsCommand()))
	group("Finding and keeping sessions:", a.searchCommand(), a.renameCommand(), a.archiveCommand(), a.exportCommand(), a.deleteCommand())
	group("Moving between Homebase and a terminal:", a.withProjectFlag(a.importCommand()), a.resumeInTerminalCommand())
	group("Setting up projects:", a.withProjectFlag(a.projectCommand()), a.withProjectFlag(a.worktreeCommand()), a.trustCommand())
	group("Accounts:", a.loginCommand(), a.profileCommand(), a.usageCommand())
	group("Seeing what they made:", a.openCommand(), a.withProjectFlag(a.getCommand()), a.readCommand())
	group("Working from elsewhere:", a.pairCommand(), a.devicesCommand(), a.linkCommand(), a.unlinkCommand(), a.remoteCommand(), a.relayCommand())
	group("Running the mesh:", a.upCommand(), a.downCommand(), a.restartCommand(), a.statusCommand(), a.doctorCommand(), a.serviceCommand(),
		a.pruneCommand(), a.logsCommand())
	group("Using the API:", a.tokenCommand(), a.callCommand())
	root.AddCommand(a.serveCommand())
	return root
}
