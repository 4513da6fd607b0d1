// Package mesh has the commands that start, stop and inspect the mesh.
package mesh

import (
	"context"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/browse"
	"github.com/homebase/homebase/cli/service"
	"github.com/homebase/homebase/cli/supervisor"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
)

const carriesConnection = "it starts or stops the mesh that carries the connection"

// An App has the commands of this package, and is the [cli.Mesh] of all the others.
type App struct {
	*cli.Env
	Services []supervisor.Service
	Survey   Survey
}

// A Survey finds the agents without a mesh.
type Survey func(context.Context) []*pb.AgentStatus

func (a *App) withMesh(ctx context.Context, body func(*client.Client) error) error {
	c, err := a.Dial(ctx)
	if err != nil {
		return err
	}
	defer c.Close()
	return body(c)
}

// Up returns `homebase up`.
func (a *App) Up() *cobra.Command {
	var address string
	var detach, noOpen bool
	command := &cobra.Command{Use: "up", Short: "Run the mesh, and open the web client", Args: cobra.NoArgs, Annotations: cli.LocalOnly(carriesConnection)}
	command.Flags().StringVar(&address, "listen", "", "loopback `address` for HTTP; port 0 picks a free one (default "+supervisor.DefaultAddress+" if it is free)")
	command.Flags().BoolVar(&detach, "detach", false, "run in the background")
	command.Flags().BoolVar(&noOpen, "no-open", false, "start no browser")
	command.RunE = func(command *cobra.Command, _ []string) error {
		ctx := command.Context()
		if !detach {
			cli.SurviveClosedOutput()
			ready := func(status *pb.GetStatusResponse) {
				_ = a.welcome(ctx, status, noOpen, "Ctrl-C stops Homebase; use another terminal for these.")
			}
			return supervisor.Mesh{Dir: a.Dir, Services: a.Services, Address: address, Ready: ready}.Run(ctx)
		}
		if err := a.startMesh(ctx, address); err != nil {
			return err
		}
		return a.withMesh(ctx, func(c *client.Client) error {
			status, err := c.GetStatus(ctx, new(pb.GetStatusRequest))
			if err != nil {
				return err
			}
			return a.welcome(ctx, status, noOpen, a.Hint("down")+" stops Homebase.")
		})
	}
	return command
}

func (a *App) welcome(ctx context.Context, status *pb.GetStatusResponse, noOpen bool, howToStop string) error {
	return a.Show(status, func() {
		a.Out.Line(view.Bold, "Homebase is running at %s\n", status.GetUrl())
		if err := a.invite(ctx, status.GetUrl(), noOpen); err != nil {
			a.Err.Line(view.Yellow, "There is no link to the web client: %v", err)
		}
		a.Out.Line(view.Plain, "\nOr go to any project folder and try:\n")
		a.Out.Line(view.Plain, "  %s run --agent codex \"Explain this project\"", a.Self)
		a.Out.Line(view.Plain, "  %s run --agent claude \"Explain this project\"", a.Self)
		a.Out.Line(view.Plain, "  %s doctor\n", a.Self)
		a.Out.Line(view.Dim, "%s", howToStop)
	})
}

// invite leads the user to the web client. Only a terminal is shown a link, since
// any other output may end in a log.
func (a *App) invite(ctx context.Context, gateway string, noOpen bool) error {
	opened := !noOpen && browse.LaunchBrowser(a.Env, gateway+"/")
	if !a.Out.IsTerminal() {
		a.Out.Line(view.Plain, "%s signs a browser in to the web client.", a.Hint("open"))
		return nil
	}
	link, err := browse.SignInLink(a.Env, gateway+"/")
	if err != nil {
		return err
	}
	lead := "This link signs one browser in, within 10 minutes:"
	if opened {
		lead = "The web client is opening in your browser. If it does not, use this link:"
	}
	a.Out.Line(view.Plain, "%s\n", lead)
	a.Out.Line(view.Cyan, "  %s", link)
	return browse.SuggestTunnel(ctx, a.Env, a.Out, gateway)
}

// Serve returns `homebase serve`.
func (a *App) Serve() *cobra.Command {
	command := &cobra.Command{Use: supervisor.Command, Hidden: true, Annotations: cli.LocalOnly(carriesConnection)}
	for _, process := range a.Services {
		command.AddCommand(&cobra.Command{Use: process.Name, RunE: func(command *cobra.Command, _ []string) error {
			cli.SurviveClosedOutput()
			return process.Run(command.Context(), a.Dir)
		}})
	}
	return command
}

// Down returns `homebase down`.
func (a *App) Down() *cobra.Command {
	return &cobra.Command{
		Use: "down", Short: "Stop the mesh and every agent", Args: cobra.NoArgs,
		Annotations: cli.LocalOnly(carriesConnection),
		RunE: func(command *cobra.Command, _ []string) error {
			ctx, outcome := command.Context(), "Homebase was not running."
			if err := a.Dir.CheckSockets(); err != nil {
				return err
			}
			waited, err := supervisor.AwaitUnreachable(ctx, a.Dir)
			if err != nil {
				return err
			}
			if waited || supervisor.Running(ctx, a.Dir) {
				outcome = "Homebase has stopped."
			}
			if err := a.stopMesh(ctx); err != nil {
				return err
			}
			if service.Of(a.Dir).Installed() {
				outcome += " The service starts it again at the next boot or login, or with " + a.Hint("up --detach") + "."
			}
			return a.Say(new(pb.ShutdownResponse), "%s", outcome)
		},
	}
}

// Status returns `homebase status`.
func (a *App) Status() *cobra.Command {
	return &cobra.Command{
		Use: "status", Short: "Show the services; exit 0 only if all are healthy", Args: cobra.NoArgs,
		Annotations: cli.AlsoRemote(),
		RunE: cli.Run(func(ctx context.Context, _ *cli.Env, _ []string) error {
			c, err := a.Dial(ctx) // The notice is part of the status.
			if err != nil {
				return err
			}
			defer c.Close()
			status, err := c.GetStatus(ctx, new(pb.GetStatusRequest))
			if err != nil {
				return err
			}
			if err := a.Show(status, func() { a.printStatus(status) }); err != nil {
				return err
			}
			if err := a.checkHealth(status); err != nil || a.JSON {
				return err
			}
			a.Out.Line(view.Plain, "")
			a.printMeshProblems(status)
			a.printLink(c.Link(ctx))
			return nil
		}),
	}
}

func (a *App) printStatus(status *pb.GetStatusResponse) {
	a.Out.Line(view.Plain, "Homebase is running at %s\n", a.address(status))
	rows := [][]string{{"SERVICE", "HEALTHY", "PID", "RESTARTS", "SOCKET"}}
	for _, s := range status.GetServices() {
		healthy := map[bool]string{true: "yes", false: "no"}[s.GetHealthy()]
		rows = append(rows, []string{s.GetName(), healthy, strconv.Itoa(int(s.GetPid())), strconv.Itoa(int(s.GetRestarts())), s.GetSocket()})
	}
	a.Out.Table(rows)
}

// address says whose loopback the mesh's URL is on, unless it is ours.
func (a *App) address(status *pb.GetStatusResponse) string {
	if a.Remote == "" {
		return status.GetUrl()
	}
	return view.OneLine(status.GetUrl()) + " on " + a.Remote
}

func (a *App) checkHealth(status *pb.GetStatusResponse) error {
	services := status.GetServices()
	if i := slices.IndexFunc(services, func(s *pb.ServiceStatus) bool { return !s.GetHealthy() }); i >= 0 {
		return fault.Unavailable.New("The %s service does not answer. See %s, or try %s.", services[i].GetName(), a.Hint("logs"), a.Hint("restart --now"))
	}
	return nil
}
