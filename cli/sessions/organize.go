package sessions

import (
	"context"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
)

// Rename returns `homebase rename`.
func Rename() *cobra.Command {
	command := &cobra.Command{Use: "rename SESSION TITLE...", Short: "Change a session's title", Args: cobra.MinimumNArgs(2), Annotations: cli.AlsoRemote()}
	return cli.OnSession(cli.WithEncodingFlag(command), func(ctx context.Context, e *cli.Env, c *client.Client, session *pb.Session, words []string) error {
		title, err := e.Words(words)
		if err != nil {
			return err
		}
		updated, err := c.UpdateSession(ctx, &pb.UpdateSessionRequest{AppSessionId: session.GetId(), Title: &title})
		if err != nil {
			return err
		}
		return e.Say(updated, "Renamed.")
	})
}

// Archive returns `homebase archive`.
func Archive() *cobra.Command {
	var undo bool
	command := &cobra.Command{
		Use: "archive SESSION", Short: "Hide a session from the list, until its next message", Args: cobra.ExactArgs(1),
		Annotations: cli.AlsoRemote(),
	}
	command.Flags().BoolVar(&undo, "undo", false, "list it again")
	return cli.OnSession(command, func(ctx context.Context, e *cli.Env, c *client.Client, session *pb.Session, _ []string) error {
		updated, err := c.UpdateSession(ctx, &pb.UpdateSessionRequest{AppSessionId: session.GetId(), Archived: new(!undo)})
		if err != nil {
			return err
		}
		if undo {
			return e.Say(updated, "It is listed again.")
		}
		return e.Show(updated, func() {
			id := view.ShortID(session.GetId())
			e.Out.Line(view.Plain, "Archived. %s brings it back.", e.Hint("archive --undo %s", id))
			if session.GetState() != pb.SessionState_SESSION_STATE_IDLE {
				e.Err.Line(view.Yellow, "Its run goes on; %s ends it.", e.Hint("stop %s", id))
			}
		})
	})
}

// Delete returns `homebase delete`.
func Delete() *cobra.Command {
	command := &cobra.Command{
		Use: "delete SESSION", Short: "Delete a session with its queue, timeline and output", Args: cobra.ExactArgs(1),
		Annotations: cli.AlsoRemote(),
		Long: "Stop a session's agent, and delete its queue, timeline and output for good.\n" +
			"The worktree and the agent's own history of the conversation stay.",
	}
	cli.AddYesFlag(command)
	return cli.OnSession(command, func(ctx context.Context, e *cli.Env, c *client.Client, session *pb.Session, _ []string) error {
		if err := e.Confirm(ctx, "Delete “"+view.Excerpt(session.GetTitle())+"” for good?", "Nothing was deleted."); err != nil {
			return err
		}
		deleted, err := c.DeleteSession(ctx, &pb.DeleteSessionRequest{AppSessionId: session.GetId()})
		if err != nil {
			return err
		}
		return e.Say(deleted, "Deleted. The agent's own history stays.")
	})
}
