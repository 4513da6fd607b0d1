package sessions

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/wait"
)

// startTimeout is how long stop waits for a run that is about to start.
const startTimeout = 5 * time.Second

// Stop returns `homebase stop`.
func Stop() *cobra.Command {
	command := &cobra.Command{Use: "stop SESSION", Short: "Stop the run in progress, or else the background work", Args: cobra.ExactArgs(1), Annotations: cli.AlsoRemote()}
	return cli.OnSession(command, stop)
}

func stop(ctx context.Context, e *cli.Env, c *client.Client, session *pb.Session, _ []string) error {
	before, err := awaitStart(ctx, c, session)
	if err != nil {
		return err
	}
	stopped, err := c.StopWork(ctx, before)
	if err != nil {
		return err
	}
	after, err := c.FindSession(ctx, session.GetId())
	if err != nil {
		return err
	}
	err = e.Say(new(pb.InterruptResponse), "%s", stopOutcome(stopped, before, after))
	warnIfHeld(e, after)
	return err
}

// awaitStart returns a session once the run that it is about to start can be stopped.
func awaitStart(ctx context.Context, c *client.Client, session *pb.Session) (_ *pb.Session, err error) {
	deadline := time.Now().Add(startTimeout)
	for session.GetState() == pb.SessionState_SESSION_STATE_RUNNING && session.GetActiveRun() == nil && !session.GetQueueHeld() && time.Now().Before(deadline) {
		_ = wait.Sleep(ctx, client.PollInterval) // If the context has ended, the call says so.
		session, err = c.FindSession(ctx, session.GetId())
	}
	return session, err
}

func stopOutcome(stopped bool, before, after *pb.Session) string {
	ended := before.GetActiveRun() != nil && after.GetLastRunEndedAt().AsTime().After(before.GetLastRunEndedAt().AsTime())
	switch {
	case !stopped:
		return "Nothing is running."
	case ended && after.GetLastRunEnd().GetOutcome() != pb.RunOutcome_RUN_OUTCOME_INTERRUPTED:
		return "The run ended before it could be stopped."
	case len(after.GetBackgroundRunIds()) > 0:
		return "Stopped. Earlier background work goes on; stop again to end that too."
	default:
		return "Stopped."
	}
}
