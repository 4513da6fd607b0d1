package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/wait"
)

// startTimeout is how long stop waits for a run that is about to start.
const startTimeout = 5 * time.Second

func (a *app) stopCommand() *cobra.Command {
	command := &cobra.Command{Use: "stop SESSION", Short: "Stop the run in progress, or else the background work", Args: cobra.ExactArgs(1)}
	return a.onSession(command, func(ctx context.Context, c *client, session *pb.Session, _ []string) (err error) {
		starting := func() bool {
			return session.GetState() == pb.SessionState_SESSION_STATE_RUNNING && session.GetActiveRun() == nil
		}
		for giveUp := time.Now().Add(startTimeout); starting() && time.Now().Before(giveUp); {
			_ = wait.Sleep(ctx, pollInterval)
			if session, err = c.session(ctx, session.GetId()); err != nil {
				return err
			}
		}
		hadRun, endedBefore := session.GetActiveRun() != nil, session.GetLastRunEndedAt().AsTime()
		stopped, err := c.stop(ctx, session)
		if err != nil {
			return err
		}
		if session, err = c.session(ctx, session.GetId()); err != nil {
			return err
		}
		endedByItself := hadRun && session.GetLastRunEndedAt().AsTime().After(endedBefore) &&
			session.GetLastRunEnd().GetOutcome() != pb.RunOutcome_RUN_OUTCOME_INTERRUPTED
		return a.show(new(pb.InterruptResponse), func() {
			switch {
			case !stopped:
				a.out.Line(view.Plain, "Nothing is running.")
			case endedByItself:
				a.out.Line(view.Plain, "The run ended before it could be stopped.")
			case len(session.GetBackgroundRunIds()) > 0:
				a.out.Line(view.Plain, "Stopped. Earlier background work goes on; stop again to end that too.")
			default:
				a.out.Line(view.Plain, "Stopped.")
			}
			a.warnIfHeld(session)
		})
	})
}

// stop stops the run in progress or, if there is none, the background work.
func (c *client) stop(ctx context.Context, session *pb.Session) (stopped bool, err error) {
	switch background := session.GetBackgroundRunIds(); {
	case session.GetActiveRun() != nil:
		_, err = c.Interrupt(ctx, &pb.InterruptRequest{AppSessionId: session.GetId(), RunId: session.GetActiveRun().GetId()})
	case len(background) > 0:
		_, err = c.StopBackground(ctx, &pb.StopBackgroundRequest{AppSessionId: session.GetId(), RunId: background[0]})
	default:
		return false, nil
	}
	return true, err
}
