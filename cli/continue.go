package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
)

func (a *app) continueCommand() *cobra.Command {
	request := new(pb.ContinueWorkRequest)
	command := &cobra.Command{
		Use:   "continue SESSION",
		Short: "Have the agent finish a run that failed or was cut off",
		Long: "Have the agent finish a run that failed or was cut off, and then take the queued messages.\n" +
			"At a usage limit, that happens when the limit resets.",
		Args: cobra.ExactArgs(1),
	}
	command.Flags().BoolVar(&request.AtReset, "at-reset", false, "wait for the reset even after a change of model")
	command.Flags().BoolVar(&request.IgnoreLimit, "ignore-limit", false, "continue now, even though the usage limit has not reset")
	command.MarkFlagsMutuallyExclusive("at-reset", "ignore-limit")

	return a.onSession(command, func(ctx context.Context, c *client, session *pb.Session, _ []string) error {
		request.AppSessionId = session.GetId()
		continued, err := c.ContinueWork(ctx, request)
		if err != nil {
			return err
		}
		return a.show(continued, func() {
			if reset := continued.GetResumesAt(); reset != nil {
				a.out.Line(view.Plain, "%s The agent continues then, if Homebase is running.", view.Reset(reset))
				return
			}
			a.out.Line(view.Plain, "The agent continues, which %s shows.", a.hint("watch %s", view.ShortID(session.GetId())))
		})
	})
}

// offerToContinue says how to finish the last run's work, unless something is arranged.
func (a *app) offerToContinue(session *pb.Session) {
	arranged := session.GetState() != pb.SessionState_SESSION_STATE_IDLE || session.GetHandedOver() ||
		session.GetResumesAt() != nil && session.GetQueuedCount() > 0
	if end := session.GetLastRunEnd(); end.GetContinuable() && !arranged {
		a.err.Line(view.Dim, "%s", a.continueAdvice(session.GetId(), end))
	}
}

func (a *app) continueAdvice(sessionID string, end *pb.RunEnd) string {
	command := a.hint("continue %s", view.ShortID(sessionID))
	if end.GetResetsAt().AsTime().After(time.Now()) {
		return "To continue at the reset: " + command + "."
	}
	return "To have the agent finish its work: " + command + "."
}
