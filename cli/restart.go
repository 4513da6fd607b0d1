package cli

import (
	"context"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/supervisor"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/wait"
)

// agentMark is in the environment of whatever an agent runs.
const agentMark = "HOMEBASE_AGENT_MARK"

func (a *app) restartCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "restart", Short: "Start the mesh anew, as this build, once the running turns have ended", Args: cobra.NoArgs,
		Long: "Wait for the running turns and their background work, then start the mesh anew in the background,\n" +
			"as this build and on the same address. Messages stay queued meanwhile. Ctrl-C calls the wait off.",
	}
	now := nowFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		if err := refuseInsideTurn(); err != nil {
			return err
		}
		status, err := a.restart(command.Context(), "", *now)
		if err != nil {
			return err
		}
		if a.outdated(status) != "" {
			return fault.Conflict.Because("OTHER_PROGRAM", "The service runs another copy of Homebase. %s makes it run this one.", a.hint("service install"))
		}
		return a.welcome(command.Context(), status, true, a.hint("down")+" stops Homebase.")
	}
	return command
}

func nowFlag(command *cobra.Command) *bool {
	return command.Flags().Bool("now", false, "stop the running turns instead of waiting for them")
}

// refuseInsideTurn is for a command that would wait for itself, or be killed halfway.
func refuseInsideTurn() error {
	if os.Getenv(agentMark) == "" {
		return nil
	}
	return fault.Rejected.Because("INSIDE_TURN", "An agent cannot restart the mesh that runs it (%s is set). Use a terminal of your own.", agentMark)
}

// restart keeps the address of a mesh that runs, unless it is given one.
func (a *app) restart(ctx context.Context, address string, now bool) (status *pb.GetStatusResponse, err error) {
	if address == "" {
		address = a.runningAddress(ctx)
	}
	if err := a.stopBetweenTurns(ctx, now); err != nil {
		return nil, err
	}
	ctx = context.WithoutCancel(ctx)
	// A `run` may have started it meanwhile.
	if err := a.startMesh(ctx, address); err != nil && fault.From(err).Reason != "ALREADY_RUNNING" {
		return nil, err
	}
	return status, a.withMesh(ctx, func(c *client) error {
		status, err = c.GetStatus(ctx, new(pb.GetStatusRequest))
		return err
	})
}

func (a *app) runningAddress(ctx context.Context) string {
	status, _ := a.describeMesh(ctx)
	return strings.TrimPrefix(status.GetUrl(), "http://")
}

func (a *app) stopBetweenTurns(ctx context.Context, now bool) error {
	stop := func() error {
		// From here on, giving up would leave no mesh at all.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGPIPE)
		return a.stopMesh(context.WithoutCancel(ctx))
	}
	if !supervisor.Running(ctx, a.dir) {
		return stop()
	}
	return a.withMesh(ctx, func(c *client) error {
		if now {
			return stop()
		}
		// The pause lasts as long as this connection, so it cannot outlive us.
		if err := a.awaitLull(ctx, c); ctx.Err() != nil {
			return fault.Canceled.New("Homebase keeps running as it was.")
		} else if err != nil {
			return withAdvice(err, "With --now, nothing is waited for.")
		}
		return stop()
	})
}

// awaitLull returns when no session has work going, and no message can start any.
func (a *app) awaitLull(ctx context.Context, c *client) error {
	announced := map[string]string{}
	for {
		paused, err := c.pauseRuns(ctx)
		if err != nil {
			return err
		}
		waited, err := c.awaitRest(ctx, paused, func(session *pb.Session, work string) {
			if id := view.ShortID(session.GetId()); announced[id] != work {
				if len(announced) == 0 {
					a.progress().Line(view.Plain, "Waiting for the work below. Ctrl-C calls this off, and --now does not wait.")
				}
				announced[id] = work
				a.progress().Line(view.Dim, "  %s %q: %s", id, view.Excerpt(session.GetTitle()), strings.ReplaceAll(work, "ID", id))
			}
		})
		if err == nil && !waited || err != nil && !fault.Is(err, fault.Unavailable) {
			return err
		}
		// An agent may begin a run of its own, and an outbox that restarts forgets the pause.
		_ = wait.Sleep(ctx, followUpDelay)
	}
}

// pauseRuns reports false for a mesh that is too old to pause.
func (c *client) pauseRuns(ctx context.Context) (paused bool, _ error) {
	stream, err := c.PauseRuns(ctx, new(pb.PauseRunsRequest))
	if err == nil {
		_, err = stream.Recv()
	}
	if fault.Is(err, fault.UnknownMethod) {
		return false, nil
	}
	return err == nil, err
}

// awaitRest tells of each session that has work going, and returns once none has.
func (c *client) awaitRest(ctx context.Context, paused bool, tell func(session *pb.Session, work string)) (waited bool, _ error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	busy := map[string]bool{}
	note := func(session *pb.Session) {
		delete(busy, session.GetId())
		if work := workOf(session, paused); work != "" {
			busy[session.GetId()], waited = true, true
			tell(session, work)
		}
	}
	stream, err := c.WatchSessions(ctx, new(pb.WatchSessionsRequest))
	if err != nil {
		return false, err
	}
	for caughtUp := false; !caughtUp || len(busy) > 0; {
		change, err := stream.Recv()
		if err != nil {
			return waited, err
		}
		delete(busy, change.GetDeleted())
		note(change.GetUpsert())
		if change.GetCaughtUp() {
			// The watch begins without these.
			archived, err := c.allSessions(ctx, true)
			if err != nil {
				return waited, err
			}
			for _, session := range archived {
				note(session)
			}
			caughtUp = true
		}
	}
	return waited, nil
}

// workOf says what a stop would cut short. Without a pause, that includes a message
// that is about to leave.
func workOf(session *pb.Session, paused bool) string {
	switch {
	case len(session.GetPendingRequests()) > 0:
		return "a request, which `homebase approve ID` answers"
	case session.GetActiveRun() != nil, !paused && session.GetState() == pb.SessionState_SESSION_STATE_RUNNING:
		return "a turn"
	case len(session.GetBackgroundRunIds()) > 0:
		return "background work, which `homebase stop ID` ends"
	default:
		return ""
	}
}
