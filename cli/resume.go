package cli

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
)

const (
	// exitTimeout is how long an agent gets to save its work once it is told to end.
	exitTimeout = 10 * time.Second
	// takeBackTimeout bounds a wait that Ctrl-C does not end.
	takeBackTimeout = time.Minute
)

func (a *app) resumeInTerminalCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "resume SESSION [-- ARGUMENT...]",
		Short: "Continue a session in the agent's own terminal interface",
		Long: `Start Codex or Claude Code itself on a session's conversation, with any arguments after --.
Messages to the session wait meanwhile. When the agent exits, the timeline gains what happened.`,
		Example: `  homebase resume 3f2a`,
		Args:    cobra.MinimumNArgs(1),
	}
	return a.onSession(command, func(ctx context.Context, c *client, session *pb.Session, args []string) error {
		// The terminal sends these to the agent too. Ignoring them would be inherited.
		keys := make(chan os.Signal, 1)
		signal.Notify(keys, os.Interrupt, syscall.SIGQUIT)
		defer signal.Stop(keys)
		lasting := context.WithoutCancel(ctx)
		untilEnded, stop := signal.NotifyContext(lasting, syscall.SIGHUP, syscall.SIGTERM)
		defer stop()

		handed, err := c.HandOver(ctx, &pb.HandOverRequest{AppSessionId: session.GetId()})
		if err != nil {
			return err
		}
		if err = a.inTerminal(untilEnded, handed.GetLaunch(), args); untilEnded.Err() != nil {
			err = context.Canceled
		} else if err != nil {
			err = fault.RunFailed.Because(reason.AgentFailed, "The agent failed: %v.", err)
		}
		return cmp.Or(a.takeBack(lasting, c, session.GetId()), err)
	})
}

// inTerminal gives a program the terminal until it exits, which it is told to do when
// the context ends.
func (a *app) inTerminal(ctx context.Context, launch *pb.Launch, args []string) error {
	program := exec.CommandContext(ctx, launch.GetWords()[0], append(launch.GetWords()[1:], args...)...)
	program.Cancel, program.WaitDelay = func() error { return program.Process.Signal(syscall.SIGTERM) }, exitTimeout
	program.Dir = launch.GetDirectory()
	program.Env = append(program.Environ(), launch.GetVariables()...)
	program.Stdin, program.Stdout, program.Stderr = os.Stdin, os.Stdout, os.Stderr
	if a.json {
		program.Stdout = os.Stderr
	}
	return program.Run()
}

func (a *app) takeBack(ctx context.Context, c *client, sessionID string) error {
	ctx, cancel := context.WithTimeout(ctx, takeBackTimeout)
	defer cancel()
	id := view.ShortID(sessionID)
	taken, err := c.TakeBack(ctx, &pb.TakeBackRequest{AppSessionId: sessionID})
	if fault.Is(err, fault.Unavailable) {
		return withAdvice(err, a.hint("queue resume %s", id)+" ends the hand-over, and the timeline catches up before the next run.")
	} else if err != nil {
		return err
	}
	return a.show(taken, func() {
		a.progress().Line(view.Dim, "The session is back in Homebase. %s shows it.", a.hint("watch %s", id))
		if taken.GetSession().GetQueueHeld() {
			a.progress().Line(view.Yellow, "Messages have waited meanwhile. %s sends them.", a.hint("queue resume %s", id))
		}
	})
}
