package sessions

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
)

// takeBackTimeout bounds a wait that Ctrl-C does not end.
const takeBackTimeout = time.Minute

// Resume returns `homebase resume`.
func Resume() *cobra.Command {
	command := &cobra.Command{
		Use:         "resume SESSION [-- ARGUMENT...]",
		Short:       "Continue a session in the agent's own terminal interface",
		Annotations: cli.LocalOnly("it runs the agent's own program in this terminal"),
		Long: `Start ` + cli.AgentTitles("or") + ` itself on a session's conversation, with any arguments after --.
Messages to the session wait meanwhile. When the agent exits, the timeline gains what happened.`,
		Example: `  homebase resume 3f2a`,
		Args:    cobra.MinimumNArgs(1),
	}
	return cli.OnSession(command, func(ctx context.Context, e *cli.Env, c *client.Client, session *pb.Session, args []string) error {
		// The terminal sends these to the agent too. Ignoring them would be inherited.
		keys := make(chan os.Signal, 1)
		signal.Notify(keys, os.Interrupt, syscall.SIGQUIT)
		defer signal.Stop(keys)
		uncancelled := context.WithoutCancel(ctx)
		untilEnded, stop := signal.NotifyContext(uncancelled, syscall.SIGHUP, syscall.SIGTERM)
		defer stop()

		handed, err := c.HandOver(ctx, &pb.HandOverRequest{AppSessionId: session.GetId()})
		if err != nil {
			return err
		}
		err = e.RunInTerminal(untilEnded, handed.GetLaunch(), args)
		if untilEnded.Err() != nil {
			err = context.Canceled
		} else if err != nil {
			err = fault.RunFailed.Because(reason.AgentFailed, "The agent failed: %v.", err)
		}
		return cmp.Or(takeBack(uncancelled, e, c, session.GetId()), err)
	})
}

func takeBack(ctx context.Context, e *cli.Env, c *client.Client, sessionID string) error {
	ctx, cancel := context.WithTimeout(ctx, takeBackTimeout)
	defer cancel()
	id := view.ShortID(sessionID)
	taken, err := c.TakeBack(ctx, &pb.TakeBackRequest{AppSessionId: sessionID})
	if fault.Is(err, fault.Unavailable) {
		return fault.WithAdvice(err, e.Hint("queue resume %s", id)+" ends the hand-over, and the timeline catches up before the next run.")
	} else if err != nil {
		return err
	}
	return e.Show(taken, func() {
		e.Progress().Line(view.Dim, "The session is back in Homebase. %s shows it.", e.Hint("watch %s", id))
		if taken.GetSession().GetQueueHeld() {
			e.Progress().Line(view.Yellow, "Messages have waited meanwhile. %s sends them.", e.Hint("queue resume %s", id))
		}
	})
}
