package mesh

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/supervisor"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/wait"
)

const (
	// pauseTimeout outlasts the slowest stop. outbox holds a suspended command to it too.
	pauseTimeout = 30 * time.Second
	// followUpDelay is how long after a subagent's end its parent may take to react.
	followUpDelay = time.Second
	nowAdvice     = "With --now, nothing is waited for."
)

var errBusy = errors.New("a session has work going")

// stopBetweenTurns stops the mesh once it has no work going, and returns with the lifecycle
// lock held. prepare may refuse, both before the wait and just before the stop.
//
// The queues are paused only for a last look and the stop. The wait may have no end, and a
// turn may itself be waiting for a message that it has sent.
func (a *App) stopBetweenTurns(ctx context.Context, now bool, prepare func() error) (unlock func(), err error) {
	announce := a.announcer()
	for err = prepare(); err == nil; {
		if !now {
			err = a.awaitLull(ctx, announce)
		}
		if err == nil {
			unlock, err = a.lockAndStop(ctx, now, prepare)
		}
		if err == nil {
			return unlock, nil
		}
		if errors.Is(err, errBusy) || !now && fault.Is(err, fault.Unavailable) {
			err = wait.Sleep(ctx, client.PollInterval)
		}
	}
	if ctx.Err() != nil {
		return nil, fault.Canceled.New("Homebase keeps running as it was.")
	}
	return nil, err
}

// announcer names each piece of work once.
func (a *App) announcer() func(*pb.Session, string) error {
	announced := map[string]string{}
	return func(session *pb.Session, work string) error {
		if id := view.ShortID(session.GetId()); announced[id] != work {
			if len(announced) == 0 {
				a.Progress().Line(view.Plain, "Waiting for the work below. Ctrl-C calls this off, and --now does not wait.")
			}
			announced[id] = work
			a.Progress().Line(view.Dim, "  %s %q: %s", id, view.Excerpt(session.GetTitle()), strings.ReplaceAll(work, "ID", id))
		}
		return nil
	}
}

func (a *App) awaitLull(ctx context.Context, tell func(*pb.Session, string) error) error {
	if !supervisor.Running(ctx, a.Dir) {
		return nil
	}
	return a.withMesh(ctx, func(c *client.Client) error {
		waited, err := awaitRest(ctx, c, tell)
		if err != nil {
			return cli.WithAdvice(err, nowAdvice)
		} else if waited {
			return wait.Sleep(ctx, followUpDelay) // An agent may begin a run of its own.
		}
		return nil
	})
}

func (a *App) lockAndStop(ctx context.Context, now bool, prepare func() error) (unlock func(), err error) {
	if unlock, err = a.lockLifecycle(ctx); err != nil {
		return nil, err
	}
	if err = prepare(); err == nil {
		err = a.stopUnlessBusy(ctx, now)
	}
	if err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

func (a *App) stopUnlessBusy(ctx context.Context, now bool) error {
	stop := func() error {
		// From here on, giving up would leave no mesh at all.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGPIPE)
		return a.stopMesh(context.WithoutCancel(ctx))
	}
	if now || !supervisor.Running(ctx, a.Dir) {
		return stop()
	}
	return a.withMesh(ctx, func(c *client.Client) error {
		paused, resume := context.WithTimeout(ctx, pauseTimeout)
		defer resume()
		if err := pauseRuns(paused, c); err != nil {
			return cli.WithAdvice(err, nowAdvice)
		}
		if _, err := awaitRest(paused, c, func(*pb.Session, string) error { return errBusy }); err != nil {
			return err
		}
		return stop()
	})
}

// pauseRuns keeps messages from starting runs until the context ends, unless the mesh is
// too old for that.
func pauseRuns(ctx context.Context, c *client.Client) error {
	stream, err := c.PauseRuns(ctx, new(pb.PauseRunsRequest))
	if err == nil {
		_, err = stream.Recv()
	}
	if fault.Is(err, fault.UnknownMethod) {
		return nil
	}
	return err
}

// awaitRest tells of each session that has work going, and returns once none has or tell fails.
func awaitRest(ctx context.Context, c *client.Client, tell func(session *pb.Session, work string) error) (waited bool, _ error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := c.WatchSessions(ctx, new(pb.WatchSessionsRequest))
	if err != nil {
		return false, err
	}
	busy := map[string]bool{}
	for caughtUp := false; !caughtUp || len(busy) > 0; {
		change, err := stream.Recv()
		sessions := []*pb.Session{change.GetUpsert()}
		if change.GetCaughtUp() {
			caughtUp = true
			sessions, err = c.AllSessions(ctx, true) // The watch begins without the archived ones.
		}
		if err != nil {
			return waited, err
		}
		delete(busy, change.GetDeleted())
		for _, session := range sessions {
			delete(busy, session.GetId())
			if work := workOf(session); work != "" {
				busy[session.GetId()], waited = true, true
				if err := tell(session, work); err != nil {
					return waited, err
				}
			}
		}
	}
	return waited, nil
}

// workOf says what a stop would cut short. A message that is about to leave counts as a turn.
func workOf(session *pb.Session) string {
	switch {
	case len(session.GetPendingRequests()) > 0:
		return "a request, which `homebase approve ID` answers"
	case session.GetState() == pb.SessionState_SESSION_STATE_RUNNING:
		return "a turn"
	case len(session.GetBackgroundRunIds()) > 0:
		return "background work, which `homebase stop ID` ends"
	default:
		return ""
	}
}
