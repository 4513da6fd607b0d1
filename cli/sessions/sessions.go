// Package sessions has the commands that start, follow, steer and organize sessions.
package sessions

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
)

// List returns `homebase sessions`.
func List() *cobra.Command {
	command := &cobra.Command{Use: "sessions", Short: "List sessions, the most recently active first", Args: cobra.NoArgs, Annotations: cli.AlsoRemote()}
	archived := command.Flags().Bool("archived", false, "list the archived ones instead")
	watch := command.Flags().Bool("watch", false, "then print a line for each change; with --json, the items of session.watch")
	command.MarkFlagsMutuallyExclusive("archived", "watch")
	command.RunE = cli.Connected(func(ctx context.Context, e *cli.Env, c *client.Client, _ []string) error {
		if *watch {
			return watchSessions(ctx, e, c)
		}
		sessions, err := c.AllSessions(ctx, *archived)
		if err != nil {
			return err
		}
		ifEmpty := "There are no sessions to list. Start one with " + e.Hint(`run --agent codex "..."`) + "."
		if *archived {
			ifEmpty = "No session is archived."
		}
		return e.ShowTable(&pb.ListSessionsResponse{Sessions: sessions}, view.SessionTable(sessions), ifEmpty)
	})
	return command
}

func watchSessions(ctx context.Context, e *cli.Env, c *client.Client) error {
	board := view.NewBoard(e.Out)
	for change, err := range client.Resuming(ctx, func() (pb.SessionService_WatchSessionsClient, error) {
		board.StartOver()
		return c.WatchSessions(ctx, new(pb.WatchSessionsRequest))
	}) {
		if err == nil {
			err = e.Show(change, func() { board.Apply(change) })
		}
		if err := cmp.Or(err, e.Out.Err()); err != nil && ctx.Err() == nil {
			return err
		}
	}
	return nil
}
