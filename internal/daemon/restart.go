package daemon

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/homebase/homebase/agentbridge/registry"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/proc"
	"github.com/homebase/homebase/internal/wait"
)

const (
	// pauseTimeout outlasts the slowest stop. outbox holds a suspended caller to it too.
	pauseTimeout = 30 * time.Second
	retryDelay   = 20 * time.Millisecond
	// nowAdvice is for a mesh that did not say whether it is idle.
	nowAdvice = "With --now, nothing is waited for."
)

var errBusy = errors.New("a session has work")

// Restart stops the mesh once it is idle, or now, and starts it again. It keeps the address
// of a mesh that runs, unless it is given one.
func (d Daemon) Restart(ctx context.Context, address string, now bool) (*pb.GetStatusResponse, error) {
	var running string
	lock, err := d.stopWhenIdle(ctx, now, func() error {
		running = cmp.Or(d.Address(ctx), running)
		return d.checkService(ctx)
	})
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	ctx = context.WithoutCancel(ctx)
	err = d.startLocked(ctx, cmp.Or(address, running))
	if err != nil && !fault.Has(err, reason.AlreadyRunning) { // A plain `up` takes no lock.
		return nil, err
	}

	c, err := d.Connect(ctx)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	// If macOS is to ask about a project's folder, it does so while the user is at the computer.
	listed, _ := c.ListProjects(ctx, new(pb.ListProjectsRequest)) // The mesh has started all the same.
	for _, project := range listed.GetProjects() {
		if project.GetProblem() != "" && !project.GetMissing() {
			d.Report(Event{Kind: ProjectUnreadable, Project: project})
		}
	}
	return c.GetStatus(ctx, new(pb.GetStatusRequest))
}

// refuseInsideTurn is for a caller that would wait for itself, or be killed halfway.
func refuseInsideTurn() error {
	if os.Getenv(proc.MarkVariable) == "" {
		return nil
	}
	return fault.Rejected.Because(reason.InsideTurn, "An agent cannot restart the mesh that runs it (%s is set). Use a terminal of your own.", proc.MarkVariable)
}

// stopWhenIdle stops the mesh once no session has work, and returns the lock, still held.
// check may refuse, both before the wait and just before the stop.
func (d Daemon) stopWhenIdle(ctx context.Context, now bool, check func() error) (*os.File, error) {
	if err := refuseInsideTurn(); err != nil {
		return nil, err
	}
	err := check()
	for err == nil {
		var lock *os.File
		lock, err = d.tryStop(ctx, now, check)
		if err == nil {
			return lock, nil
		}
		if errors.Is(err, errBusy) || !now && fault.Is(err, fault.Unavailable) {
			err = wait.Sleep(ctx, retryDelay)
		}
	}
	if ctx.Err() != nil {
		return nil, fault.Canceled.New("Homebase keeps running as it was.")
	}
	return nil, err
}

// tryStop fails with errBusy if work begins between its wait and its stop.
func (d Daemon) tryStop(ctx context.Context, now bool, check func() error) (*os.File, error) {
	if err := d.Dir.CheckSockets(); err != nil {
		return nil, err
	}
	c := client.Local(d.Dir)
	defer c.Close()
	if !now && d.Running(ctx) {
		if err := waitIdle(ctx, c, d.Report); err != nil {
			return nil, fault.WithAdvice(err, nowAdvice)
		}
	}
	lock, err := d.lock(ctx)
	if err != nil {
		return nil, err
	}
	err = check()
	if err == nil {
		err = d.stopUnlessBusy(ctx, c, now)
	}
	if err != nil {
		_ = lock.Close()
		return nil, err
	}
	return lock, nil
}

// stopUnlessBusy pauses the queues for a last look and the stop. They run during the wait
// before it, because that may have no end, and a turn may itself be waiting for a message
// that it has sent.
func (d Daemon) stopUnlessBusy(ctx context.Context, c *client.Client, now bool) error {
	if !now && d.Running(ctx) {
		paused, resume := context.WithTimeout(ctx, pauseTimeout)
		defer resume()
		if err := pauseRuns(paused, c); err != nil {
			return fault.WithAdvice(err, nowAdvice)
		}
		if err := waitIdle(paused, c, nil); err != nil {
			return err
		}
	}
	d.Report(Event{Kind: Stopping})
	_, err := d.Stop(context.WithoutCancel(ctx))
	return err
}

// pauseRuns keeps messages from starting runs until the context ends.
func pauseRuns(ctx context.Context, c *client.Client) error {
	stream, err := c.PauseRuns(ctx, new(pb.PauseRunsRequest))
	if err != nil {
		return err
	}
	_, err = stream.Recv()
	return err
}

// waitIdle returns once no session has work, and reports each that has. With nobody to
// report to, it fails with errBusy instead of waiting.
func waitIdle(ctx context.Context, c *client.Client, report func(Event)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := c.WatchSessions(ctx, new(pb.WatchSessionsRequest))
	if err != nil {
		return err
	}
	busy := map[string]bool{}
	var caughtUp, waited bool
	for !caughtUp || len(busy) > 0 {
		change, err := stream.Recv()
		sessions := []*pb.Session{change.GetUpsert()}
		if change.GetCaughtUp() {
			caughtUp = true
			sessions, err = c.AllSessions(ctx, true) // The watch begins without the archived ones.
		}
		if err != nil {
			return err
		}
		delete(busy, change.GetDeleted())
		for _, session := range sessions {
			work, ok := workOf(session)
			switch {
			case !ok:
				delete(busy, session.GetId())
			case report == nil:
				return errBusy
			default:
				busy[session.GetId()] = true
				waited = true
				report(Event{Kind: work, Session: session})
			}
		}
	}
	if waited {
		return wait.Sleep(ctx, registry.FollowUpDelay) // An agent may begin a run of its own.
	}
	return nil
}

// workOf says what a stop would cut short, if anything.
func workOf(session *pb.Session) (work EventKind, ok bool) {
	switch {
	case len(session.GetPendingRequests()) > 0:
		return WaitingForAnswer, true
	case session.GetState() == pb.SessionState_SESSION_STATE_RUNNING:
		return WaitingForTurn, true
	default:
		return WaitingForBackground, len(session.GetBackgroundRunIds()) > 0
	}
}
