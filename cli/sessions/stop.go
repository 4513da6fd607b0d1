package sessions

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/wait"
)

// startTimeout is how long stop waits for a run that is about to start.
const startTimeout = 5 * time.Second

// Stop returns `homebase stop`.
func Stop() *cobra.Command {
	command := &cobra.Command{Use: "stop SESSION", Short: "Stop the run in progress, or else the background work", Args: cobra.ExactArgs(1), Annotations: cli.AlsoRemote()}
	return cli.OnSession(command, func(ctx context.Context, e *cli.Env, c *client.Client, session *pb.Session, _ []string) (err error) {
		starting := func() bool {
			return session.GetState() == pb.SessionState_SESSION_STATE_RUNNING && session.GetActiveRun() == nil
		}
		for giveUp := time.Now().Add(startTimeout); starting() && time.Now().Before(giveUp); {
			_ = wait.Sleep(ctx, client.PollInterval)
			if session, err = c.FindSession(ctx, session.GetId()); err != nil {
				return err
			}
		}
		hadRun, endedBefore := session.GetActiveRun() != nil, session.GetLastRunEndedAt().AsTime()
		stopped, err := c.StopWork(ctx, session)
		if err != nil {
			return err
		}
		if session, err = c.FindSession(ctx, session.GetId()); err != nil {
			return err
		}
		endedByItself := hadRun && session.GetLastRunEndedAt().AsTime().After(endedBefore) &&
			session.GetLastRunEnd().GetOutcome() != pb.RunOutcome_RUN_OUTCOME_INTERRUPTED
		return e.Show(new(pb.InterruptResponse), func() {
			switch {
			case !stopped:
				e.Out.Line(view.Plain, "Nothing is running.")
			case endedByItself:
				e.Out.Line(view.Plain, "The run ended before it could be stopped.")
			case len(session.GetBackgroundRunIds()) > 0:
				e.Out.Line(view.Plain, "Stopped. Earlier background work goes on; stop again to end that too.")
			default:
				e.Out.Line(view.Plain, "Stopped.")
			}
			warnIfHeld(e, session)
		})
	})
}
