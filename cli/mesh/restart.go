package mesh

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/service"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
)

// agentMark is in the environment of whatever an agent runs.
const agentMark = "HOMEBASE_AGENT_MARK"

// Restart returns `homebase restart`.
func (a *App) Restart() *cobra.Command {
	command := &cobra.Command{
		Use: "restart", Short: "Start the mesh anew, as this build, once the running turns have ended", Args: cobra.NoArgs,
		Annotations: cli.LocalOnly(carriesConnection),
		Long: "Wait until no session has a turn or background work, then start the mesh anew in the background,\n" +
			"as this build and on the same address. Sessions work as usual meanwhile. Ctrl-C calls the wait off.",
	}
	now := nowFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		if err := refuseInsideTurn(); err != nil {
			return err
		}
		status, err := a.restart(command.Context(), "", *now)
		if err != nil {
			return err
		}
		if a.outdated(status) != "" {
			return fault.Conflict.Because(reason.OtherProgram, "The service runs another copy of Homebase. %s makes it run this one.", a.Hint("service install"))
		}
		return a.welcome(command.Context(), status, true, a.Hint("down")+" stops Homebase.")
	}
	return command
}

func nowFlag(command *cobra.Command) *bool {
	return command.Flags().Bool("now", false, "stop the running turns instead of waiting for them")
}

// refuseInsideTurn is for a command that would wait for itself, or be killed halfway.
func refuseInsideTurn() error {
	if os.Getenv(agentMark) == "" {
		return nil
	}
	return fault.Rejected.Because(reason.InsideTurn, "An agent cannot restart the mesh that runs it (%s is set). Use a terminal of your own.", agentMark)
}

// restart keeps the address of a mesh that runs, unless it is given one.
func (a *App) restart(ctx context.Context, address string, now bool) (status *pb.GetStatusResponse, err error) {
	var running string
	unlock, err := a.stopBetweenTurns(ctx, now, func() error {
		running = cmp.Or(a.runningAddress(ctx), running)
		return a.checkService(ctx)
	})
	if err != nil {
		return nil, err
	}
	defer unlock()
	ctx = context.WithoutCancel(ctx)
	// A plain `up` may have started it meanwhile.
	if err := a.startLocked(ctx, cmp.Or(address, running)); err != nil && !fault.Has(err, reason.AlreadyRunning) {
		return nil, err
	}
	err = a.withMesh(ctx, func(c *client.Client) error {
		a.touchProjects(ctx, c)
		status, err = c.GetStatus(ctx, new(pb.GetStatusRequest))
		return err
	})
	return status, err
}

func (a *App) runningAddress(ctx context.Context) string {
	status, _ := a.describeMesh(ctx)
	return strings.TrimPrefix(status.GetUrl(), "http://")
}

// checkService refuses if the mesh must start as a service that cannot start.
func (a *App) checkService(ctx context.Context) error {
	unit := service.Of(a.Dir)
	if !unit.Installed() {
		return nil
	}
	if err := unit.Check(ctx); err != nil {
		return cli.WithAdvice(err, "Nothing was stopped. Repeat "+a.Hint("service install")+" in a login of your own, or do without it after "+a.Hint("service uninstall")+".")
	}
	return nil
}
