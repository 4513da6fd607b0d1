package accounts

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
)

const noReadings = "No plan limit has been reported. Agents report them during runs, under a subscription."

// Usage returns `homebase usage`.
func Usage() *cobra.Command {
	command := &cobra.Command{
		Use: "usage [SESSION]", Short: "Show how much of each plan's limits is used, and a session's tokens", Args: cobra.MaximumNArgs(1),
		Annotations: cli.AlsoRemote(),
		Long: "Show how much of each plan's limits was used when a run last reported it.\n" +
			"With a session, show its tokens, how full its context is, and the limits of its profile.",
		ValidArgsFunction: cli.CompleteSession,
	}
	history := command.Flags().Bool("history", false, "show every reading, not only the latest")
	command.RunE = cli.Connected(func(ctx context.Context, e *cli.Env, c *client.Client, args []string) error {
		readings, err := c.LimitReadings(ctx, *history)
		if err != nil {
			return err
		}
		if len(args) == 0 {
			return e.ShowTable(&pb.ListLimitReadingsResponse{Readings: readings}, readingTable(readings), noReadings)
		}
		session, err := c.FindSession(ctx, args[0])
		if err != nil {
			return err
		}
		readings = slices.DeleteFunc(readings, func(reading *pb.LimitReading) bool {
			return reading.GetAgent() != session.GetAgent() || reading.GetProfile() != session.GetProfile()
		})
		if !e.JSON {
			printTokens(e.Out, session)
		}
		result := view.Fields{"usage": session.GetUsage(), "context": session.GetContext(), "readings": readings}
		return e.ShowTable(result, readingTable(readings), noReadings)
	})
	return command
}

// printTokens prints what a session has used, and how full its context is.
func printTokens(s *view.Screen, session *pb.Session) {
	usage := session.GetUsage()
	s.Line(view.Plain, "Tokens:  %s in (%s cached), %s out",
		humanize.Comma(usage.GetInputTokenCount()), humanize.Comma(usage.GetCachedTokenCount()), humanize.Comma(usage.GetOutputTokenCount()))
	used := session.GetContext().GetTokenCount()
	window := session.GetContext().GetWindowTokenCount()
	switch {
	case used == 0:
		s.Line(view.Plain, "Context: not reported yet")
	case window == 0:
		s.Line(view.Plain, "Context: %s tokens", humanize.Comma(used))
	default:
		s.Line(view.Plain, "Context: %s of %s tokens (%d%%)", humanize.Comma(used), humanize.Comma(window), 100*used/window)
	}
}

func readingTable(readings []*pb.LimitReading) [][]string {
	rows := [][]string{{"AGENT", "WINDOW", "USED", "READ", "RESETS"}}
	for _, r := range readings {
		resets := view.Moment(r.GetResetsAt())
		if r.GetResetsAt() != nil && r.GetResetsAt().AsTime().Before(time.Now()) {
			resets += " (past)"
		}
		rows = append(rows, []string{view.Account(r.GetAgent(), r.GetProfile()), window(r), fmt.Sprintf("%.0f%%", r.GetUsedPercent()), view.Moment(r.GetReadAt()), resets})
	}
	return rows
}

// window adds a window's length to its name, which may be as vague as "primary".
func window(r *pb.LimitReading) string {
	const hour, day = 60, 24 * 60
	switch minutes := r.GetWindowMinutes(); {
	case minutes == 0:
		return r.GetWindow()
	case minutes%day == 0:
		return fmt.Sprintf("%s (%d d)", r.GetWindow(), minutes/day)
	case minutes%hour == 0:
		return fmt.Sprintf("%s (%d h)", r.GetWindow(), minutes/hour)
	default:
		return fmt.Sprintf("%s (%d min)", r.GetWindow(), minutes)
	}
}
