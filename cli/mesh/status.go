package mesh

import (
	"context"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
)

// Status returns `homebase status`.
func Status() *cobra.Command {
	return &cobra.Command{
		Use: "status", Short: "Show the services; exit 0 only if all are healthy", Args: cobra.NoArgs,
		Annotations: cli.AlsoRemote(),
		RunE: cli.Run(func(ctx context.Context, e *cli.Env, _ []string) error {
			c, err := e.Dial(ctx) // The notice is part of the status.
			if err != nil {
				return err
			}
			defer c.Close()
			status, err := c.GetStatus(ctx, new(pb.GetStatusRequest))
			if err != nil {
				return err
			}
			if err := e.Show(status, func() { printStatus(e, status) }); err != nil {
				return err
			}
			err = checkHealth(e, status)
			if err != nil || e.JSON {
				return err
			}
			e.Out.Line(view.Plain, "")
			printMeshProblems(e, status)
			printLink(e, c.Link(ctx))
			return nil
		}),
	}
}

func printStatus(e *cli.Env, status *pb.GetStatusResponse) {
	e.Out.Line(view.Plain, "Homebase is running at %s\n", describeURL(e, status))
	rows := [][]string{{"SERVICE", "HEALTHY", "PID", "RESTARTS", "SOCKET"}}
	for _, s := range status.GetServices() {
		healthy := map[bool]string{true: "yes", false: "no"}[s.GetHealthy()]
		rows = append(rows, []string{s.GetName(), healthy, strconv.Itoa(int(s.GetPid())), strconv.Itoa(int(s.GetRestarts())), s.GetSocket()})
	}
	e.Out.Table(rows)
}

// describeURL says whose loopback the mesh's URL is on, unless it is ours.
func describeURL(e *cli.Env, status *pb.GetStatusResponse) string {
	if e.Remote == "" {
		return status.GetUrl()
	}
	return view.OneLine(status.GetUrl()) + " on " + e.Remote
}

func checkHealth(e *cli.Env, status *pb.GetStatusResponse) error {
	services := status.GetServices()
	if i := slices.IndexFunc(services, func(s *pb.ServiceStatus) bool { return !s.GetHealthy() }); i >= 0 {
		return fault.Unavailable.New("The %s service does not answer. See %s, or try %s.", services[i].GetName(), e.Hint("logs"), e.Hint("restart --now"))
	}
	return nil
}

// printMeshProblems is for the commands that report on the mesh.
func printMeshProblems(e *cli.Env, status *pb.GetStatusResponse) {
	if outdated := e.Outdated(status); outdated != "" {
		e.Out.Line(view.Yellow, "✗ %s", outdated)
	}
	if problem := status.GetEnvironmentProblem(); problem != "" {
		e.Out.Line(view.Yellow, "✗ The agents lack some of your environment: %s. Fix that, then run %s.", view.OneLine(problem), e.Hint("restart"))
	}
}

func printLink(e *cli.Env, link *pb.Link) {
	switch link.GetState() {
	case pb.LinkState_LINK_STATE_UP:
		e.Out.Line(view.Green, "✓ Remote access is up, through %s", view.OneLine(link.GetRelayUrl()))
	case pb.LinkState_LINK_STATE_DOWN:
		e.Out.Line(view.Yellow, "✗ Remote access is down, and Homebase keeps trying. %s", view.OneLine(link.GetProblem()))
	case pb.LinkState_LINK_STATE_OFF:
		e.Out.Line(view.Dim, "Remote access is off. %s says how to turn it on.", e.Hint("pair"))
	default:
		e.Out.Line(view.Yellow, "✗ The gateway does not say whether remote access is up. %s", view.OneLine(link.GetProblem()))
	}
}
