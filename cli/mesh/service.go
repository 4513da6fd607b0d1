package mesh

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/service"
	"github.com/homebase/homebase/cli/supervisor"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/loopback"
)

const listenOption = "--listen="

// Service returns `homebase service`.
func (a *App) Service() *cobra.Command {
	command := &cobra.Command{Use: "service", Short: "Have systemd or launchd keep the mesh running", Args: cobra.NoArgs, RunE: a.serviceStatus, Annotations: cli.LocalOnly(carriesConnection)}
	command.AddCommand(a.installServiceCommand(), a.uninstallServiceCommand(), a.runServiceCommand(), &cobra.Command{
		Use: "status", Short: "Say whether the service runs and survives a logout; exit 0 only if it runs", Args: cobra.NoArgs, RunE: a.serviceStatus,
	})
	return command
}

func (a *App) installServiceCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "install", Short: "Install and start the service", Args: cobra.NoArgs,
		Long: "Install and start a systemd user unit or a launchd agent. It takes over from a running mesh once that one's\n" +
			"turns have ended. At each start it reads the environment of your login shell, and copies none of it to a file.",
	}
	listen := command.Flags().String("listen", "", "loopback `address` for HTTP at every start (default that of the installed service, or as for up)")
	now := nowFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		ctx, unit, address := command.Context(), service.Of(a.Dir), *listen
		if !command.Flags().Changed("listen") {
			address = installedAddress(unit)
		}
		running := a.runningAddress(ctx)
		program, pathErr := lastingPath()
		if err := cmp.Or(tryAddress(address, running), pathErr, refuseInsideTurn(), a.Dir.Create()); err != nil {
			return err
		}
		if err := unit.Install(ctx, []string{program, "service", "run", listenOption + address}); fault.Is(err, fault.Rejected) {
			return cli.WithAdvice(err, "The service needs a login of your own, on a system with systemd or launchd. Without one, use "+a.Hint("up --detach")+".")
		} else if err != nil {
			return err
		}
		a.warnOfLostVariables(ctx)
		if address == "" && running != "" && running != supervisor.DefaultAddress {
			a.Progress().Line(view.Yellow, "After a crash or a reboot, the service will use the default address. %s keeps this one.", a.Hint("service install --listen %s", running))
		}
		if _, err := a.restart(ctx, *listen, *now); err != nil {
			return cli.WithAdvice(err, "\nThe service is installed, and "+a.Hint("restart")+" starts it.")
		}
		return a.serviceStatus(command, nil)
	}
	return command
}

func installedAddress(unit service.Service) string {
	for _, word := range unit.Command() {
		if address, ok := strings.CutPrefix(word, listenOption); ok {
			return address
		}
	}
	return ""
}

// tryAddress refuses an address that the next mesh could not open.
func tryAddress(address, running string) error {
	if chosen, err := loopback.Parse(address, supervisor.DefaultAddress); err != nil || address == "" || chosen.String() == running {
		return err
	}
	port, err := loopback.Listen(address, supervisor.DefaultAddress)
	if err != nil {
		return err
	}
	return port.Close()
}

// lastingPath prefers a link on PATH to its target, which an upgrade may move.
func lastingPath() (string, error) {
	self, err := os.Executable()
	onPath, _ := exec.LookPath("homebase")
	if target, linkErr := filepath.EvalSymlinks(onPath); linkErr == nil && target == self {
		return filepath.Abs(onPath)
	}
	return self, err
}

func (a *App) uninstallServiceCommand() *cobra.Command {
	command := &cobra.Command{Use: "uninstall", Short: "Stop the service once its turns have ended, and remove it", Args: cobra.NoArgs}
	now := nowFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		ctx, unit := command.Context(), service.Of(a.Dir)
		if !unit.Installed() {
			return a.Say(new(pb.ShutdownResponse), "The service was not installed.")
		}
		// A mesh that was started some other way stays.
		if status, err := a.describeMesh(ctx); err != nil || status.GetManaged() {
			unlock, err := a.stopBetweenTurns(ctx, *now, refuseInsideTurn)
			if err != nil {
				return err
			}
			defer unlock()
		}
		if err := unit.Uninstall(context.WithoutCancel(ctx)); err != nil {
			return err
		}
		return a.Show(new(pb.ShutdownResponse), func() {
			a.Out.Line(view.Plain, "The service is removed. Your data stays in %s.", view.OneLine(string(a.Dir)))
		})
	}
	return command
}
