package cli

import (
	"context"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
)

func (a *app) renameCommand() *cobra.Command {
	command := &cobra.Command{Use: "rename SESSION TITLE...", Short: "Change a session's title", Args: cobra.MinimumNArgs(2)}
	return a.onSession(command, func(ctx context.Context, c *client, session *pb.Session, words []string) error {
		title := joinWords(words)
		updated, err := c.UpdateSession(ctx, &pb.UpdateSessionRequest{AppSessionId: session.GetId(), Title: &title})
		if err != nil {
			return err
		}
		return a.show(updated, func() { a.out.Line(view.Plain, "Renamed.") })
	})
}

func (a *app) archiveCommand() *cobra.Command {
	var undo bool
	command := &cobra.Command{
		Use: "archive SESSION", Short: "Hide a session from the list, until its next message", Args: cobra.ExactArgs(1),
	}
	command.Flags().BoolVar(&undo, "undo", false, "list it again")
	return a.onSession(command, func(ctx context.Context, c *client, session *pb.Session, _ []string) error {
		updated, err := c.UpdateSession(ctx, &pb.UpdateSessionRequest{AppSessionId: session.GetId(), Archived: new(!undo)})
		if err != nil {
			return err
		}
		return a.show(updated, func() {
			id := view.ShortID(session.GetId())
			if undo {
				a.out.Line(view.Plain, "It is listed again.")
				return
			}
			a.out.Line(view.Plain, "Archived. %s brings it back.", a.hint("archive --undo %s", id))
			if session.GetState() != pb.SessionState_SESSION_STATE_IDLE {
				a.err.Line(view.Yellow, "Its run goes on; %s ends it.", a.hint("stop %s", id))
			}
		})
	})
}

func (a *app) deleteCommand() *cobra.Command {
	var yes bool
	command := &cobra.Command{
		Use: "delete SESSION", Short: "Delete a session with its queue, timeline and output", Args: cobra.ExactArgs(1),
		Long: "Stop a session's agent, and delete its queue, timeline and output for good.\n" +
			"The worktree and the agent's own history of the conversation stay.",
	}
	command.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask on a terminal")
	return a.onSession(command, func(ctx context.Context, c *client, session *pb.Session, _ []string) error {
		if !yes {
			if err := a.confirmDeletion(ctx, "Delete “"+view.Excerpt(session.GetTitle())+"” for good?"); err != nil {
				return err
			}
		}
		deleted, err := c.DeleteSession(ctx, &pb.DeleteSessionRequest{AppSessionId: session.GetId()})
		if err != nil {
			return err
		}
		return a.show(deleted, func() { a.out.Line(view.Plain, "Deleted. The agent's own history stays.") })
	})
}

// confirmDeletion passes if nobody is there to ask.
func (a *app) confirmDeletion(ctx context.Context, question string) error {
	keyboard := a.confirmationKeyboard()
	if keyboard == nil {
		return nil
	}
	sure, err := keyboard.Confirm(ctx, question)
	if err == nil && !sure {
		return fault.Canceled.New("Nothing was deleted.")
	}
	return err
}
