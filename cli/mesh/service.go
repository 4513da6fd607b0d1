package mesh

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/daemon"
	"github.com/homebase/homebase/internal/daemon/supervisor"
	"github.com/homebase/homebase/internal/fault"
)

// Service returns `homebase service`.
func Service(services []supervisor.Service) *cobra.Command {
	command := &cobra.Command{Use: "service", Short: "Have systemd or launchd keep the mesh running", Args: cobra.NoArgs, RunE: cli.Run(serviceStatus), Annotations: cli.LocalOnly(carriesConnection)}
	command.AddCommand(installService(), uninstallService(), runService(services), &cobra.Command{
		Use: "status", Short: "Say whether the service runs and survives a logout; exit 0 only if it runs", Args: cobra.NoArgs, RunE: cli.Run(serviceStatus),
	})
	return command
}

func installService() *cobra.Command {
	command := &cobra.Command{
		Use: "install", Short: "Install and start the service", Args: cobra.NoArgs,
		Long: "Install and start a systemd user unit or a launchd agent. It takes over from a running mesh once that one's\n" +
			"turns have ended. At each start it reads the environment of your login shell, and copies none of it to a file.",
	}
	listen := command.Flags().String("listen", "", "loopback `address` for HTTP at every start (default that of the installed service, or as for up)")
	now := nowFlag(command)
	command.RunE = cli.Run(func(ctx context.Context, e *cli.Env, _ []string) error {
		d := e.Daemon()
		address := *listen
		if !command.Flags().Changed("listen") {
			address = d.ServiceAddress()
		}
		if err := d.InstallService(ctx, address); err != nil {
			return err
		}
		if lost := d.LostVariables(ctx); len(lost) > 0 {
			e.Progress().Line(view.Yellow, "This terminal has settings that your shell's start-up files do not give the service: %s. "+
				"To keep them, export them there and run %s.", view.List(lost), e.Hint("restart"))
		}
		if running := d.Address(ctx); address == "" && running != "" && running != supervisor.DefaultAddress {
			e.Progress().Line(view.Yellow, "After a crash or a reboot, the service will use the default address. %s keeps this one.", e.Hint("service install --listen %s", running))
		}
		if _, err := d.Restart(ctx, *listen, *now); err != nil {
			return fault.WithAdvice(err, "\nThe service is installed, and "+e.Hint("restart")+" starts it.")
		}
		return serviceStatus(ctx, e, nil)
	})
	return command
}

func uninstallService() *cobra.Command {
	command := &cobra.Command{Use: "uninstall", Short: "Stop the service once its turns have ended, and remove it", Args: cobra.NoArgs}
	now := nowFlag(command)
	command.RunE = cli.Run(func(ctx context.Context, e *cli.Env, _ []string) error {
		if !e.Daemon().ServiceInstalled() {
			return e.Say(new(pb.ShutdownResponse), "The service was not installed.")
		}
		if err := e.Daemon().UninstallService(ctx, *now); err != nil {
			return err
		}
		return e.Say(new(pb.ShutdownResponse), "The service is removed. Your data stays in %s.", view.OneLine(string(e.Dir)))
	})
	return command
}

// runService is what the service manager runs.
func runService(services []supervisor.Service) *cobra.Command {
	command := &cobra.Command{Use: "run", Hidden: true, Args: cobra.NoArgs}
	listen := command.Flags().String("listen", "", "")
	command.RunE = cli.Run(func(ctx context.Context, e *cli.Env, _ []string) error {
		cli.SurviveClosedOutput()
		return e.Daemon().RunService(ctx, services, *listen)
	})
	return command
}

func serviceStatus(ctx context.Context, e *cli.Env, _ []string) error {
	mesh, _ := e.Daemon().Status(ctx)
	state := e.Daemon().ServiceState(ctx, mesh)
	err := e.Show(view.Fields{"service": state, "mesh": mesh}, func() {
		printService(e, state, mesh)
		if mesh != nil {
			printMeshProblems(e, mesh)
		}
	})
	if !state.Running {
		return errors.Join(err, fault.Unavailable.Because(reason.NotRunning, "The service is not running."))
	}
	return err
}

func printService(e *cli.Env, state daemon.ServiceState, mesh *pb.GetStatusResponse) {
	file := view.OneLine(state.File)
	switch {
	case !state.Installed:
		e.Out.Line(view.Dim, "No service is installed. %s keeps Homebase running.", e.Hint("service install"))
		return
	case state.Running:
		e.Out.Line(view.Green, "✓ The service runs Homebase at %s, as %s defines it", mesh.GetUrl(), file)
	case mesh != nil:
		e.Out.Line(view.Yellow, "✗ Homebase runs outside the service that %s defines. %s moves it there.", file, e.Hint("restart"))
	default:
		e.Out.Line(view.Yellow, "✗ The service that %s defines has stopped. %s starts it.", file, e.Hint("up --detach"))
	}
	if state.SurvivesLogout {
		e.Out.Line(view.Green, "✓ It starts at boot, and survives a logout")
	} else {
		e.Out.Line(view.Yellow, "✗ %s", state.Advice)
	}
}
