package drain

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/logging"
	"github.com/homebase/homebase/services/outbox/store"
)

const (
	// maxSleep bounds how late a queue resumes, since timers stand still while the
	// computer sleeps.
	maxSleep    = time.Minute
	scanTimeout = 10 * time.Second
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

func (d *Drain) send(ctx context.Context, epoch string, head store.Head) error {
	// Trust and the project's settings may have changed since the last run.
	workspace, err := d.Worktrees.Resolve(ctx, head.Directory)
	if fault.Is(err, fault.Unavailable) || ctx.Err() != nil {
		return cmp.Or(err, ctx.Err())
	} else if err != nil {
		// If the scan moves the session, its queue is held and there is nothing to refuse.
		d.Worktrees.TryScan(ctx, scanTimeout)
		return d.Store.Refuse(ctx, head, fault.From(err).Message)
	}
	if head.NeedsSync {
		if err := d.Importer.Sync(ctx, head.SessionID, workspace); fault.Is(err, fault.Unavailable) {
			return err
		} else if err != nil {
			// The run will say so if the agent cannot go on either.
			slog.WarnContext(ctx, "could not read what a terminal added", "session", head.SessionID, "reason", fault.From(err).Reason)
		}
	}
	crashpoint.Before(crashpoint.Dispatch)
	turn, err := d.Store.Dispatch(ctx, head, workspace)
	crashpoint.After(crashpoint.Dispatch)
	if err != nil || turn == nil {
		return err
	}
	return d.handOver(ctx, epoch, turn)
}

func (d *Drain) handOver(ctx context.Context, epoch string, turn *pb.Turn) error {
	if turn.GetSteer() {
		_, err := d.Bridge.SteerRun(ctx, &pb.SteerRunRequest{Epoch: epoch, Turn: turn})
		return err
	}
	crashpoint.Before(crashpoint.StartRun)
	_, err := d.Bridge.StartRun(ctx, &pb.StartRunRequest{Epoch: epoch, Turn: turn})
	crashpoint.After(crashpoint.StartRun)
	return err
}
