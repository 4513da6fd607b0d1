package sessions

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
)

// Continue returns `homebase continue`.
func Continue() *cobra.Command {
	request := new(pb.ContinueWorkRequest)
	command := &cobra.Command{
		Use:         "continue SESSION",
		Short:       "Have the agent finish a run that failed or was cut off",
		Annotations: cli.AlsoRemote(),
		Long: "Have the agent finish a run that failed or was cut off, and then take the queued messages.\n" +
			"At a usage limit, that happens when the limit resets.",
		Args: cobra.ExactArgs(1),
	}
	command.Flags().BoolVar(&request.AtReset, "at-reset", false, "wait for the reset even after a change of model")
	command.Flags().BoolVar(&request.IgnoreLimit, "ignore-limit", false, "continue now, even though the usage limit has not reset")
	command.MarkFlagsMutuallyExclusive("at-reset", "ignore-limit")

	return cli.OnSession(command, func(ctx context.Context, e *cli.Env, c *client.Client, session *pb.Session, _ []string) error {
		request.AppSessionId = session.GetId()
		continued, err := c.ContinueWork(ctx, request)
		if err != nil {
			return err
		}
		if reset := continued.GetResumesAt(); reset != nil {
			return e.Say(continued, "%s The agent continues then, if Homebase is running.", view.Reset(reset))
		}
		return e.Say(continued, "The agent continues, which %s shows.", e.Hint("watch %s", view.ShortID(session.GetId())))
	})
}

// offerToContinue says how to finish the last run's work, unless something is arranged.
func offerToContinue(e *cli.Env, session *pb.Session) {
	arranged := session.GetState() != pb.SessionState_SESSION_STATE_IDLE || session.GetHandedOver() ||
		session.GetResumesAt() != nil && session.GetQueuedCount() > 0
	if end := session.GetLastRunEnd(); end.GetContinuable() && !arranged {
		e.Progress().Line(view.Dim, "%s", continueAdvice(e, session.GetId(), end))
	}
}

func continueAdvice(e *cli.Env, sessionID string, end *pb.RunEnd) string {
	command := e.Hint("continue %s", view.ShortID(sessionID))
	if end.GetResetsAt().AsTime().After(time.Now()) {
		return "To continue at the reset: " + command + "."
	}
	return "To have the agent finish its work: " + command + "."
}
