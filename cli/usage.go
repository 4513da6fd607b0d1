package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
)

func (a *app) usageCommand() *cobra.Command {
	var history bool
	command := &cobra.Command{
		Use: "usage [SESSION]", Short: "Show how much of each plan's limits is used, and a session's tokens", Args: cobra.MaximumNArgs(1),
		Long: "Show how much of each plan's limits was used when a run last reported it.\n" +
			"With a session, show its tokens, how full its context is, and the limits of its profile.",
		ValidArgsFunction: a.completeSession,
	}
	command.Flags().BoolVar(&history, "history", false, "show every reading, not only the latest")
	command.RunE = a.connected(func(ctx context.Context, c *client, args []string) error {
		readings, err := c.limitReadings(ctx, history)
		if err != nil {
			return err
		}
		if len(args) == 0 {
			return a.show(&pb.ListLimitReadingsResponse{Readings: readings}, func() { a.printReadings(readings) })
		}
		session, err := c.session(ctx, args[0])
		if err != nil {
			return err
		}
		readings = slices.DeleteFunc(readings, func(reading *pb.LimitReading) bool {
			return reading.GetAgent() != session.GetAgent() || reading.GetProfile() != session.GetProfile()
		})
		if a.json {
			return a.out.Object(view.Fields{"usage": session.GetUsage(), "context": session.GetContext(), "readings": readings})
		}
		a.out.Tokens(session)
		a.printReadings(readings)
		return nil
	})
	return command
}

func (c *client) limitReadings(ctx context.Context, history bool) (readings []*pb.LimitReading, _ error) {
	for page, err := range pages(func(token string) (*pb.ListLimitReadingsResponse, error) {
		return c.ListLimitReadings(ctx, &pb.ListLimitReadingsRequest{Latest: !history, PageSize: largePage, PageToken: token})
	}) {
		if err != nil {
			return nil, err
		}
		readings = append(readings, page.GetReadings()...)
	}
	return readings, nil
}

func (a *app) printReadings(readings []*pb.LimitReading) {
	if len(readings) == 0 {
		a.err.Line(view.Plain, "No plan limit has been reported. Agents report them during runs, under a subscription.")
		return
	}
	a.out.Readings(readings)
}
