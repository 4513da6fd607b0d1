package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
)

func (a *app) sessionsCommand() *cobra.Command {
	var archived, watch bool
	command := &cobra.Command{Use: "sessions", Short: "List sessions, the most recently active first", Args: cobra.NoArgs}
	command.Flags().BoolVar(&archived, "archived", false, "list the archived ones instead")
	command.Flags().BoolVar(&watch, "watch", false, "then print a line for each change; with --json, the items of session.watch")
	command.MarkFlagsMutuallyExclusive("archived", "watch")
	command.RunE = a.connected(func(ctx context.Context, c *client, _ []string) error {
		if watch {
			return a.watchSessions(ctx, c)
		}
		sessions, err := c.allSessions(ctx, archived)
		if err != nil {
			return err
		}
		all := &pb.ListSessionsResponse{Sessions: sessions}
		return a.show(all, func() {
			switch {
			case len(all.GetSessions()) > 0:
				a.out.Sessions(all.GetSessions())
			case archived:
				a.err.Line(view.Plain, "No session is archived.")
			default:
				a.err.Line(view.Plain, "There are no sessions to list. Start one with %s.", a.hint(`run --agent codex "..."`))
			}
		})
	})
	return command
}

func (c *client) allSessions(ctx context.Context, archived bool) (all []*pb.Session, _ error) {
	for page, err := range pages(func(token string) (*pb.ListSessionsResponse, error) {
		return c.ListSessions(ctx, &pb.ListSessionsRequest{Archived: archived, PageSize: largePage, PageToken: token})
	}) {
		if err != nil {
			return nil, err
		}
		all = append(all, page.GetSessions()...)
	}
	return all, nil
}

func (a *app) watchSessions(ctx context.Context, c *client) error {
	board := view.NewBoard(a.out)
	for change, err := range resuming(ctx, func() (pb.SessionService_WatchSessionsClient, error) {
		board.StartOver()
		return c.WatchSessions(ctx, new(pb.WatchSessionsRequest))
	}) {
		if err == nil {
			err = a.show(change, func() { board.Apply(change) })
		}
		if err = cmp.Or(err, a.out.Err()); err != nil && ctx.Err() == nil {
			return err
		}
	}
	return nil
}
