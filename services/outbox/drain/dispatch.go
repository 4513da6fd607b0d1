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
	"github.com/homebase/homebase/services/outbox/queue"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/turn"
	"github.com/homebase/homebase/services/outbox/worktrees"
)

const (
	// maxSleep bounds how late a queue resumes, since timers stand still while the
	// computer sleeps.
	maxSleep    = time.Minute
	scanTimeout = 10 * time.Second
	retryDelay  = time.Second
)

// dispatch sends each message off as it becomes free to leave. Each has a goroutine in
// the group, so that one slow disk does not hold up other projects.
func (d *Drain) dispatch(ctx context.Context, group *errgroup.Group, epoch string) error {
	// These may or may not have been handed over, and repeating that is safe.
	flights, err := store.Query(ctx, d.DB, "", queue.InFlight)
	if err != nil {
		return err
	}
	for _, f := range flights {
		if err := d.handOver(logging.WithRequestID(ctx, f.GetRequestId()), epoch, f.RunSpec); err != nil {
			return err
		}
	}

	var leaving sync.Map // by session
	for {
		changed := d.DB.AllQueueChanges.Next()
		nextRelease, err := queue.ReleaseDue(ctx, d.DB)
		if err != nil {
			return err
		}
		var due <-chan time.Time
		if nextRelease != nil {
			due = time.After(min(time.Until(nextRelease.AsTime()), maxSleep))
		}
		heads, err := store.Read(ctx, d.DB, queue.Heads)
		if err != nil {
			return err
		}
		for _, head := range slices.DeleteFunc(heads, d.paused) {
			if _, busy := leaving.LoadOrStore(head.SessionID, nil); busy {
				continue
			}
			group.Go(func() error {
				if err := d.send(logging.WithRequestID(ctx, head.RequestID), epoch, head); err != nil {
					return err
				}
				leaving.Delete(head.SessionID)
				d.DB.AllQueueChanges.Notify()
				return nil
			})
		}
		select {
		case <-changed:
		case <-due:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Pause keeps messages from starting runs until the context ends. Once it returns,
// every run that one has started can be read.
func (d *Drain) Pause(ctx context.Context) error {
	d.pauses.Add(1)
	context.AfterFunc(ctx, func() {
		d.pauses.Add(-1)
		d.DB.AllQueueChanges.Notify()
	})
	// There is one writer, so this waits for a dispatch that is under way.
	return d.DB.Write(ctx, func(*store.Tx) error { return nil })
}

func (d *Drain) paused(head queue.Head) bool { return head.Joins == "" && d.pauses.Load() > 0 }

// send fails only if the link to agentbridge must be made again. Any other trouble
// stays with its own session.
func (d *Drain) send(ctx context.Context, epoch string, head queue.Head) error {
	spec, err := d.prepare(ctx, head)
	if err != nil {
		// The message is still at the head, and is tried again.
		slog.WarnContext(ctx, "could not dispatch a message", "session", head.SessionID, "reason", fault.From(err).Reason)
		return wait.Sleep(ctx, retryDelay)
	}
	if spec == nil {
		return nil
	}
	return d.handOver(ctx, epoch, spec)
}

// prepare returns the run to hand over, or nil if the message does not leave after all.
func (d *Drain) prepare(ctx context.Context, head queue.Head) (*pb.RunSpec, error) {
	// Trust and the project's settings may have changed since the last run.
	workspace, err := d.Worktrees.Resolve(ctx, head.Directory, head.Subfolder)
	switch {
	case fault.Is(err, fault.Unavailable), ctx.Err() != nil:
		return nil, cmp.Or(err, ctx.Err())
	case fault.Has(err, reason.NotASubfolder) && head.Joins == "":
		return nil, d.ifStillHead(ctx, head, func(tx *store.Tx) error { return worktrees.LeaveSubfolder(tx, head, fault.From(err).Message) })
	case err != nil:
		// If the scan moves the session, its queue is held and there is nothing to refuse.
		d.Worktrees.TryScan(ctx, scanTimeout)
		return nil, d.refuse(ctx, head, fault.From(err).Message)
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
	spec, err := d.Dispatch(ctx, head, workspace)
	crashpoint.After(crashpoint.Dispatch)
	if err != nil && !store.Temporary(err) {
		return nil, d.refuse(ctx, head, "The run could not start: "+fault.From(err).Message)
	}
	return spec, err
}

// Dispatch is turn.Dispatch for a message that may have lost its place.
func (d *Drain) Dispatch(ctx context.Context, head queue.Head, workspace *pb.Workspace) (spec *pb.RunSpec, err error) {
	err = d.ifStillHead(ctx, head, func(tx *store.Tx) error {
		spec, err = turn.Dispatch(tx, head, workspace)
		return err
	})
	return spec, err
}

func (d *Drain) refuse(ctx context.Context, head queue.Head, cause string) error {
	return d.ifStillHead(ctx, head, func(tx *store.Tx) error { return queue.Refuse(tx, head, cause) })
}

// ifStillHead makes a change unless anything about the head has changed since it was read.
// So no run starts in a worktree that a scan has moved its session out of.
func (d *Drain) ifStillHead(ctx context.Context, head queue.Head, change func(*store.Tx) error) error {
	return d.DB.Write(ctx, func(tx *store.Tx) error {
		now, err := queue.HeadOf(tx, head.SessionID)
		if err != nil || now != head || d.paused(head) {
			return err
		}
		return change(tx)
	})
}

// handOver fails only if agentbridge may take the run, or has it, once attached again. A
// message that it refuses stays in the queue.
func (d *Drain) handOver(ctx context.Context, epoch string, spec *pb.RunSpec) error {
	refusal := d.offer(ctx, epoch, spec)
	if refusal == nil || linkFailed(ctx, refusal) {
		return refusal
	}
	slog.ErrorContext(ctx, "agentbridge refused a run", "run", spec.GetRunId(), "error", refusal)
	event := &pb.Event{SessionId: spec.GetSessionId(), RunId: spec.GetRunId()}
	if spec.GetSteer() {
		event.Kind = &pb.Event_SteerSettled{SteerSettled: &pb.SteerSettled{MessageId: spec.GetMessageId(), Delivery: pb.Delivery_DELIVERY_ABSENT}}
	} else {
		end := turn.Failure(reason.NotStarted, "The run could not start: "+fault.From(refusal).Message)
		event.Kind = &pb.Event_RunEnded{RunEnded: &pb.RunEnded{End: end, Delivery: pb.Delivery_DELIVERY_ABSENT}}
	}
	return d.DB.Write(ctx, func(tx *store.Tx) error { return apply(tx, event) })
}

func (d *Drain) offer(ctx context.Context, epoch string, spec *pb.RunSpec) error {
	if spec.GetSteer() {
		_, err := d.Bridge.SteerRun(ctx, &pb.SteerRunRequest{Epoch: epoch, Spec: spec})
		return err
	}
	crashpoint.Before(crashpoint.StartRun)
	_, err := d.Bridge.StartRun(ctx, &pb.StartRunRequest{Epoch: epoch, Spec: spec})
	crashpoint.After(crashpoint.StartRun)
	return err
}

// linkFailed reports whether a call to agentbridge failed as any other would have.
func linkFailed(ctx context.Context, err error) bool {
	failure := fault.From(err)
	return ctx.Err() != nil || failure.Reason == reason.EpochEnded ||
		slices.Contains([]fault.Kind{fault.Unavailable, fault.Canceled, fault.Timeout, fault.Unauthorized}, failure.Kind)
}
