// Package cli is the homebase command. It holds no rules: its commands call the
// public methods on a grpc.ClientConnInterface and show what comes back.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/supervisor"
	"github.com/homebase/homebase/cli/version"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/jsoncodec"
	"github.com/homebase/homebase/internal/logging"
	"github.com/homebase/homebase/internal/rpc"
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
	if err = cmp.Or(err, a.out.Err()); err == nil {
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
		a.approveCommand(), a.stopCommand(), a.queueCommand(), a.subagentsCommand(), a.withProjectFlag(a.slashCommandsCommand()))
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

// connected makes the body of a command that needs a running mesh.
func (a *app) connected(body func(ctx context.Context, c *client, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		return a.withClient(command.Context(), func(c *client) error { return body(command.Context(), c, args) })
	}
}

// starting is connected for a command that starts the mesh if need be.
func (a *app) starting(body func(ctx context.Context, c *client, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		if err := a.ensureMesh(command.Context()); err != nil {
			return err
		}
		return a.connected(body)(command, args)
	}
}

// withAdvice adds to a service's error what only the command line can say.
func withAdvice(err error, advice string) error {
	failure := fault.From(err)
	return failure.Kind.Because(failure.Reason, "%s %s", failure.Message, advice)
}

func (a *app) withClient(ctx context.Context, body func(*client) error) error {
	if a.remote != "" {
		return a.withRemote(body)
	}
	return a.withMesh(ctx, func(c *client) error {
		if !a.json { // Then standard error holds JSON alone.
			a.noticeUpgrade(ctx)
		}
		return body(c)
	})
}

func (a *app) withMesh(ctx context.Context, body func(*client) error) error {
	if err := a.dir.CheckSockets(); err != nil {
		return err
	}
	if !supervisor.Running(ctx, a.dir) {
		return a.notRunning()
	}
	mesh := rpc.NewMesh(a.dir)
	defer mesh.Close()
	return body(a.newClient(mesh))
}

func (a *app) notRunning() error {
	return fault.Unavailable.Because("NOT_RUNNING", "Homebase is not running. Start it with `%s up --detach`.", a.self)
}

// show prints a response as JSON, or for people.
func (a *app) show(response proto.Message, forPeople func()) error {
	if !a.json {
		forPeople()
		return nil
	}
	return a.printJSON(response)
}

func (a *app) printJSON(message proto.Message) error {
	encoded, err := jsoncodec.Append(nil, message)
	if err == nil {
		a.out.JSON(encoded)
	}
	return err
}

// screenError is the first failure to write to either output.
func (a *app) screenError() error { return cmp.Or(a.out.Err(), a.err.Err()) }

// hint returns a command for the user to type.
func (a *app) hint(format string, args ...any) string { return a.placed(fmt.Sprintf(format, args...)) }

func invocation() string {
	self, err := os.Executable()
	onPath, pathErr := exec.LookPath("homebase")
	onPath, linkErr := filepath.EvalSymlinks(onPath)
	if err != nil || errors.Join(pathErr, linkErr) == nil && onPath == self {
		return "homebase"
	}
	return shellquote.Join(self)
}
