// Package mesh has the commands that start, stop and inspect the mesh.
package mesh

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/homebase/homebase/agentbridge/registry"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/browse"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/daemon/supervisor"
	"github.com/homebase/homebase/internal/fault"
)

const carriesConnection = "it starts or stops the mesh that carries the connection"

// Up returns `homebase up`.
func Up(services []supervisor.Service) *cobra.Command {
	command := &cobra.Command{Use: "up", Short: "Run the mesh, and open the web client", Args: cobra.NoArgs, Annotations: cli.LocalOnly(carriesConnection)}
	address := command.Flags().String("listen", "", "loopback `address` for HTTP; port 0 picks a free one (default "+supervisor.DefaultAddress+" if it is free)")
	detach := command.Flags().Bool("detach", false, "run in the background")
	noOpen := command.Flags().Bool("no-open", false, "start no browser")
	command.RunE = cli.Run(func(ctx context.Context, e *cli.Env, _ []string) error {
		if !*detach {
			cli.SurviveClosedOutput()
			ready := func(status *pb.GetStatusResponse) {
				_ = welcome(ctx, e, status, *noOpen, "Ctrl-C stops Homebase; use another terminal for these.")
			}
			return supervisor.Mesh{Dir: e.Dir, Services: services, Address: *address, Ready: ready}.Run(ctx)
		}
		if err := e.Daemon().Start(ctx, *address); err != nil {
			return err
		}
		c, err := e.Connect(ctx) // The service may run another build.
		if err != nil {
			return err
		}
		defer c.Close()
		status, err := c.GetStatus(ctx, new(pb.GetStatusRequest))
		if err != nil {
			return err
		}
		return welcome(ctx, e, status, *noOpen, e.Hint("down")+" stops Homebase.")
	})
	return command
}

func welcome(ctx context.Context, e *cli.Env, status *pb.GetStatusResponse, noOpen bool, howToStop string) error {
	return e.Show(status, func() {
		e.Out.Line(view.Bold, "Homebase is running at %s\n", status.GetUrl())
		if err := invite(ctx, e, status.GetUrl(), noOpen); err != nil {
			e.Err.Line(view.Yellow, "There is no link to the web client: %v", err)
		}
		e.Out.Line(view.Plain, "\nOr go to any project folder and try:\n")
		for _, agent := range registry.All() {
			e.Out.Line(view.Plain, "  %s run --agent %s \"Explain this project\"", e.Self, agent.Name)
		}
		e.Out.Line(view.Plain, "  %s doctor\n", e.Self)
		e.Out.Line(view.Dim, "%s", howToStop)
	})
}

// invite leads the user to the web client. Only a terminal is shown a link, since
// any other output may end in a log.
func invite(ctx context.Context, e *cli.Env, gateway string, noOpen bool) error {
	opened := !noOpen && browse.LaunchBrowser(e, gateway+"/")
	if !e.Out.IsTerminal() {
		e.Out.Line(view.Plain, "%s signs a browser in to the web client.", e.Hint("open"))
		return nil
	}
	link, err := browse.SignInLink(e, gateway+"/")
	if err != nil {
		return err
	}
	lead := "This link signs one browser in, within 10 minutes:"
	if opened {
		lead = "The web client is opening in your browser. If it does not, use this link:"
	}
	e.Out.Line(view.Plain, "%s\n", lead)
	e.Out.Line(view.Cyan, "  %s", link)
	return browse.SuggestTunnel(ctx, e, e.Out, gateway)
}

// Serve returns `homebase serve`.
func Serve(services []supervisor.Service) *cobra.Command {
	command := &cobra.Command{Use: supervisor.Command, Hidden: true, Annotations: cli.LocalOnly(carriesConnection)}
	for _, process := range services {
		command.AddCommand(&cobra.Command{Use: process.Name, RunE: cli.Run(func(ctx context.Context, e *cli.Env, _ []string) error {
			cli.SurviveClosedOutput()
			return process.Run(ctx, e.Dir)
		})})
	}
	return command
}

// Down returns `homebase down`.
func Down() *cobra.Command {
	return &cobra.Command{
		Use: "down", Short: "Stop the mesh and every agent", Args: cobra.NoArgs,
		Annotations: cli.LocalOnly(carriesConnection),
		RunE: cli.Run(func(ctx context.Context, e *cli.Env, _ []string) error {
			stopped, err := e.Daemon().Stop(ctx)
			if err != nil {
				return err
			}
			outcome := "Homebase was not running."
			if stopped {
				outcome = "Homebase has stopped."
			}
			if e.Daemon().ServiceInstalled() {
				outcome += " The service starts it again at the next boot or login, or with " + e.Hint("up --detach") + "."
			}
			return e.Say(new(pb.ShutdownResponse), "%s", outcome)
		}),
	}
}

// Restart returns `homebase restart`.
func Restart() *cobra.Command {
	command := &cobra.Command{
		Use: "restart", Short: "Restart the mesh as this build, once the running turns have ended", Args: cobra.NoArgs,
		Annotations: cli.LocalOnly(carriesConnection),
		Long: "Wait until no session has a turn or background work, then restart the mesh in the background,\n" +
			"as this build and on the same address. Sessions work as usual meanwhile. Ctrl-C cancels the wait.",
	}
	now := nowFlag(command)
	command.RunE = cli.Run(func(ctx context.Context, e *cli.Env, _ []string) error {
		status, err := e.Daemon().Restart(ctx, "", *now)
		if err != nil {
			return err
		}
		if e.Outdated(status) != "" {
			return fault.Conflict.Because(reason.OtherProgram, "The service runs another copy of Homebase. %s makes it run this one.", e.Hint("service install"))
		}
		return welcome(ctx, e, status, true, e.Hint("down")+" stops Homebase.")
	})
	return command
}

func nowFlag(command *cobra.Command) *bool {
	return command.Flags().Bool("now", false, "stop the running turns instead of waiting for them")
}
