// Package drain is outbox's link to agentbridge. It hands queued messages over
// and stores the events that come back.
package drain

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/wait"
	"github.com/homebase/homebase/services/outbox/history"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/worktrees"
)

const (
	minReattachDelay = 20 * time.Millisecond
	maxReattachDelay = time.Second
)

// A Drain connects the database to the services that it needs to start runs.
type Drain struct {
	DB        *store.DB
	Bridge    pb.BridgeServiceClient
	Worktrees worktrees.Worktrees
	Importer  *history.Importer

	// failedSearches counts, by message, the searches that agentbridge did not survive.
	failedSearches map[string]int
	pauses         atomic.Int32
}

// Run works until the context ends. A failure of agentbridge or of the store has one
// cure, which is to attach again and go on from what is stored.
func (d *Drain) Run(ctx context.Context) {
	d.failedSearches = map[string]int{}
	for delay := minReattachDelay; ; delay = min(2*delay, maxReattachDelay) {
		start := time.Now()
		err := d.attach(ctx)
		if ctx.Err() != nil {
			return
		}
		slog.WarnContext(ctx, "detached from agentbridge", "reason", fault.From(err).Reason, "error", err)
		if time.Since(start) > maxReattachDelay {
			delay = minReattachDelay
		}
		if wait.Sleep(ctx, delay) != nil {
			return
		}
	}
}

func (d *Drain) attach(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	group, ctx := errgroup.WithContext(ctx)

	at, err := store.Read(ctx, d.DB, readCursor)
	if err != nil {
		return err
	}
	stream, err := d.Bridge.Attach(ctx)
	if err != nil {
		return err
	}
	if err := stream.Send(&pb.AttachRequest{Epoch: at.Epoch, Stored: at.Stored}); err != nil {
		return err
	}
	hello, err := stream.Recv()
	if err != nil {
		return err
	}
	epoch := hello.GetEpoch()
	if epoch != at.Epoch {
		if err := d.beginEpoch(ctx, epoch, hello.GetBootId()); err != nil {
			return err
		}
	}

	group.Go(func() error { return d.storeEvents(ctx, stream, epoch) })
	group.Go(func() error { return d.dispatch(ctx, group, epoch) })
	return group.Wait()
}

func (d *Drain) storeEvents(ctx context.Context, stream pb.BridgeService_AttachClient, epoch string) error {
	for {
		batch, err := stream.Recv()
		if err != nil {
			return err
		}
		events := batch.GetEvents()
		crashpoint.Before(crashpoint.StoreEvents)
		if err := Apply(ctx, d.DB, events); err != nil {
			return err
		}
		crashpoint.After(crashpoint.StoreEvents)
		if err := stream.Send(&pb.AttachRequest{Epoch: epoch, Stored: events[len(events)-1].GetNumber()}); err != nil {
			return err
		}
	}
}
