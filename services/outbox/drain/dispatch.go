package drain

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/logging"
	"github.com/homebase/homebase/internal/wait"
	"github.com/homebase/homebase/services/outbox/store"
)

const (
	// maxSleep bounds how late a queue resumes, since timers stand still while the
	// computer sleeps.
	maxSleep    = time.Minute
	scanTimeout = 10 * time.Second
	retryDelay  = time.Second
)

// dispatch sends each message off as it becomes ready. Each has a goroutine in
// the group, so that one slow disk does not hold up other projects.
func (d *Drain) dispatch(ctx context.Context, group *errgroup.Group, epoch string) error {
	// These may or may not have been handed over, and repeating that is safe.
	turns, err := d.Store.InFlight(ctx)
	if err != nil {
		return err
	}
	for _, turn := range turns {
		if err := d.handOver(logging.WithRequestID(ctx, turn.GetRequestId()), epoch, turn); err != nil {
			return err
		}
	}

	var leaving sync.Map // by session
	finished := make(chan struct{}, 1)
	for {
		changed := d.Store.QueuesChanged()
		var due <-chan time.Time
		if next, err := d.Store.ResumeDue(ctx); err != nil {
			return err
		} else if !next.IsZero() {
			due = time.After(min(time.Until(next), maxSleep))
		}
		heads, err := d.Store.Ready(ctx)
		if err != nil {
			return err
		}
		for _, head := range heads {
			if _, busy := leaving.LoadOrStore(head.SessionID, nil); busy {
				continue
			}
			group.Go(func() error {
				if err := d.send(logging.WithRequestID(ctx, head.RequestID), epoch, head); err != nil {
					return err
				}
				leaving.Delete(head.SessionID)
				select {
				case finished <- struct{}{}:
				default:
				}
				return nil
			})
		}
		select {
		case <-changed:
		case <-finished:
		case <-due:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// send fails only if the link to agentbridge must be made again. Any other trouble
// stays with its own session.
func (d *Drain) send(ctx context.Context, epoch string, head store.Head) error {
	turn, err := d.prepare(ctx, head)
	if err != nil {
		// The message is still ready, and is tried again.
		slog.WarnContext(ctx, "could not dispatch a message", "session", head.SessionID, "reason", fault.From(err).Reason)
		return wait.Sleep(ctx, retryDelay)
	}
	if turn == nil {
		return nil
	}
	return d.handOver(ctx, epoch, turn)
}

// prepare returns the turn to hand over, or nil if the message does not leave after all.
func (d *Drain) prepare(ctx context.Context, head store.Head) (*pb.RunSpec, error) {
	// Trust and the project's settings may have changed since the last run.
	workspace, err := d.Worktrees.ResolveHead(ctx, head)
	if fault.Is(err, fault.Unavailable) || ctx.Err() != nil {
		return nil, cmp.Or(err, ctx.Err())
	} else if err != nil {
		// If the scan moves the session, its queue is held and there is nothing to refuse.
		d.Worktrees.TryScan(ctx, scanTimeout)
		return nil, d.Store.Refuse(ctx, head, fault.From(err).Message)
	}
	if err := d.Importer.NoticeAdditions(ctx, head); err != nil {
		slog.WarnContext(ctx, "could not tell whether a terminal added anything", "session", head.SessionID, "reason", fault.From(err).Reason)
	}
	if head.NeedsSync {
		if err := d.Importer.Sync(ctx, head.SessionID, workspace); fault.Is(err, fault.Unavailable) {
			return nil, err
		} else if err != nil {
			// The run will say so if the agent cannot go on either.
			slog.WarnContext(ctx, "could not read what a terminal added", "session", head.SessionID, "reason", fault.From(err).Reason)
		}
	}
	crashpoint.Before(crashpoint.Dispatch)
	turn, err := d.Store.Dispatch(ctx, head, workspace)
	crashpoint.After(crashpoint.Dispatch)
	if err != nil && !store.Passing(err) {
		return nil, d.Store.Refuse(ctx, head, "The run could not start: "+fault.From(err).Message)
	}
	return turn, err
}

// handOver fails only if agentbridge may take the turn, or has it, once attached again.
func (d *Drain) handOver(ctx context.Context, epoch string, turn *pb.RunSpec) error {
	err := d.offer(ctx, epoch, turn)
	if err == nil || linkFailed(ctx, err) {
		return err
	}
	slog.ErrorContext(ctx, "agentbridge refused a turn", "run", turn.GetRunId(), "error", err)
	return d.Store.FailTurn(ctx, turn, fault.From(err).Message)
}

func (d *Drain) offer(ctx context.Context, epoch string, turn *pb.RunSpec) error {
	if turn.GetSteer() {
		_, err := d.Bridge.SteerRun(ctx, &pb.SteerRunRequest{Epoch: epoch, Spec: turn})
		return err
	}
	crashpoint.Before(crashpoint.StartRun)
	_, err := d.Bridge.StartRun(ctx, &pb.StartRunRequest{Epoch: epoch, Spec: turn})
	crashpoint.After(crashpoint.StartRun)
	return err
}

// linkFailed reports whether a call to agentbridge failed as any other would have.
func linkFailed(ctx context.Context, err error) bool {
	failure := fault.From(err)
	return ctx.Err() != nil || failure.Reason == reason.EpochEnded ||
		slices.Contains([]fault.Kind{fault.Unavailable, fault.Canceled, fault.Timeout, fault.Unauthorized}, failure.Kind)
}
