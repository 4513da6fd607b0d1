package accounts

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
)

// Usage returns `homebase usage`.
func Usage() *cobra.Command {
	var history bool
	command := &cobra.Command{
		Use: "usage [SESSION]", Short: "Show how much of each plan's limits is used, and a session's tokens", Args: cobra.MaximumNArgs(1),
		Annotations: cli.AlsoRemote(),
		Long: "Show how much of each plan's limits was used when a run last reported it.\n" +
			"With a session, show its tokens, how full its context is, and the limits of its profile.",
		ValidArgsFunction: cli.CompleteSession,
	}
	command.Flags().BoolVar(&history, "history", false, "show every reading, not only the latest")
	command.RunE = cli.Connected(func(ctx context.Context, e *cli.Env, c *client.Client, args []string) error {
		readings, err := c.LimitReadings(ctx, history)
		if err != nil {
			return err
		}
		if len(args) == 0 {
			return e.Show(&pb.ListLimitReadingsResponse{Readings: readings}, func() { printReadings(e, readings) })
		}
		session, err := c.FindSession(ctx, args[0])
		if err != nil {
			return err
		}
		readings = slices.DeleteFunc(readings, func(reading *pb.LimitReading) bool {
			return reading.GetAgent() != session.GetAgent() || reading.GetProfile() != session.GetProfile()
		})
		if e.JSON {
			return e.Out.Encode(view.Fields{"usage": session.GetUsage(), "context": session.GetContext(), "readings": readings})
		}
		e.Out.Tokens(session)
		printReadings(e, readings)
		return nil
	})
	return command
}

func printReadings(e *cli.Env, readings []*pb.LimitReading) {
	if len(readings) == 0 {
		e.Err.Line(view.Plain, "No plan limit has been reported. Agents report them during runs, under a subscription.")
		return
	}
	e.Out.Readings(readings)
}
