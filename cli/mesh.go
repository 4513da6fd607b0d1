package cli

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"syscall"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/structpb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/service"
	"github.com/homebase/homebase/cli/supervisor"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
)

func (a *app) upCommand() *cobra.Command {
	var address string
	var detach, noOpen bool
	command := &cobra.Command{Use: "up", Short: "Run the mesh, and open the web client", Args: cobra.NoArgs}
	command.Flags().StringVar(&address, "listen", "", "loopback `address` for HTTP; port 0 picks a free one (default "+supervisor.DefaultAddress+" if it is free)")
	command.Flags().BoolVar(&detach, "detach", false, "run in the background")
	command.Flags().BoolVar(&noOpen, "no-open", false, "start no browser")
	command.RunE = func(command *cobra.Command, _ []string) error {
		ctx := command.Context()
		if !detach {
			surviveClosedOutput()
			ready := func(status *pb.GetStatusResponse) {
				_ = a.welcome(ctx, status, noOpen, "Ctrl-C stops Homebase; use another terminal for these.")
			}
			return supervisor.Mesh{Dir: a.dir, Services: a.services, Address: address, Ready: ready}.Run(ctx)
		}
		if err := a.startMesh(ctx, address); err != nil {
			return err
		}
		return a.withClient(ctx, func(c *client) error {
			status, err := c.GetStatus(ctx, new(pb.GetStatusRequest))
			if err != nil {
				return err
			}
			return a.welcome(ctx, status, noOpen, a.hint("down")+" stops Homebase.")
		})
	}
	return command
}

// surviveClosedOutput is for processes that outlive whoever reads their output.
// signal.Ignore would be inherited by the agents' commands.
func surviveClosedOutput() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

func (a *app) welcome(ctx context.Context, status *pb.GetStatusResponse, noOpen bool, howToStop string) error {
	return a.show(status, func() {
		a.out.Line(view.Bold, "Homebase is running at %s\n", status.GetUrl())
		if err := a.invite(ctx, status.GetUrl(), noOpen); err != nil {
			a.err.Line(view.Yellow, "There is no link to the web client: %v", err)
		}
		a.out.Line(view.Plain, "\nOr go to any project folder and try:\n")
		a.out.Line(view.Plain, "  %s run --agent codex \"Explain this project\"", a.self)
		a.out.Line(view.Plain, "  %s run --agent claude \"Explain this project\"", a.self)
		a.out.Line(view.Plain, "  %s doctor\n", a.self)
		a.out.Line(view.Dim, "%s", howToStop)
	})
}

// invite leads the user to the web client. Only a terminal is shown a link, since
// any other output may end in a log.
func (a *app) invite(ctx context.Context, gateway string, noOpen bool) error {
	opened := !noOpen && a.launchBrowser(gateway+"/")
	if !a.out.IsTerminal() {
		a.out.Line(view.Plain, "%s signs a browser in to the web client.", a.hint("open"))
		return nil
	}
	link, err := a.signInLink(gateway + "/")
	if err != nil {
		return err
	}
	lead := "This link signs one browser in, within 10 minutes:"
	if opened {
		lead = "The web client is opening in your browser. If it does not, use this link:"
	}
	a.out.Line(view.Plain, "%s\n", lead)
	a.out.Line(view.Cyan, "  %s", link)
	return a.suggestTunnel(ctx, a.out, gateway)
}

func (a *app) serveCommand() *cobra.Command {
	command := &cobra.Command{Use: supervisor.Command, Hidden: true}
	for _, process := range a.services {
		command.AddCommand(&cobra.Command{Use: process.Name, RunE: func(command *cobra.Command, _ []string) error {
			surviveClosedOutput()
			return process.Run(command.Context(), a.dir)
		}})
	}
	return command
}

func (a *app) downCommand() *cobra.Command {
	return &cobra.Command{
		Use: "down", Short: "Stop the mesh and every agent", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx, outcome := command.Context(), "Homebase was not running."
			if err := a.dir.CheckSockets(); err != nil {
				return err
			}
			waited, err := supervisor.AwaitUnreachable(ctx, a.dir)
			if err != nil {
				return err
			}
			if waited || supervisor.Running(ctx, a.dir) {
				outcome = "Homebase has stopped."
			}
			if err := a.stopMesh(ctx); err != nil {
				return err
			}
			if service.Of(a.dir).Installed() {
				outcome += " The service starts it again at the next boot or login, or with " + a.hint("up --detach") + "."
			}
			return a.show(new(pb.ShutdownResponse), func() { a.out.Line(view.Plain, "%s", outcome) })
		},
	}
}

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use: "status", Short: "Show the services; exit 0 only if all are healthy", Args: cobra.NoArgs,
		PreRun: func(*cobra.Command, []string) { a.noticed = true }, // It is part of the status.
		RunE: a.connected(func(ctx context.Context, c *client, _ []string) error {
			status, err := c.GetStatus(ctx, new(pb.GetStatusRequest))
			if err != nil {
				return err
			}
			if err := a.show(status, func() { a.printStatus(status) }); err != nil {
				return err
			}
			if err := a.checkHealth(status); err != nil || a.json {
				return err
			}
			a.out.Line(view.Plain, "")
			a.printMeshProblems(status)
			a.printLink(c.link(ctx))
			return nil
		}),
	}
}

func (a *app) printStatus(status *pb.GetStatusResponse) {
	a.out.Line(view.Plain, "Homebase is running at %s\n", a.address(status))
	rows := [][]string{{"SERVICE", "HEALTHY", "PID", "RESTARTS", "SOCKET"}}
	for _, s := range status.GetServices() {
		healthy := map[bool]string{true: "yes", false: "no"}[s.GetHealthy()]
		rows = append(rows, []string{s.GetName(), healthy, strconv.Itoa(int(s.GetPid())), strconv.Itoa(int(s.GetRestarts())), s.GetSocket()})
	}
	a.out.Table(rows)
}

// address says whose loopback the mesh's URL is on, unless it is ours.
func (a *app) address(status *pb.GetStatusResponse) string {
	if a.remote == "" {
		return status.GetUrl()
	}
	return view.OneLine(status.GetUrl()) + " on " + a.remote
}

func (a *app) checkHealth(status *pb.GetStatusResponse) error {
	services := status.GetServices()
	if i := slices.IndexFunc(services, func(s *pb.ServiceStatus) bool { return !s.GetHealthy() }); i >= 0 {
		return fault.Unavailable.New("The %s service does not answer. See %s, or try %s.", services[i].GetName(), a.hint("logs"), a.hint("restart --now"))
	}
	return nil
}

func (a *app) tokenCommand() *cobra.Command {
	return &cobra.Command{
		Use: "token", Short: "Print the bearer token for HTTP", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if err := a.dir.Create(); err != nil {
				return err
			}
			token, err := a.dir.Token()
			if err != nil {
				return err
			}
			response := &structpb.Struct{Fields: map[string]*structpb.Value{"token": structpb.NewStringValue(token)}}
			return a.show(response, func() { a.out.Line(view.Plain, "%s", token) })
		},
	}
}
