// Package janitor finishes the work that spans outbox and another service. Each
// chore is recorded with the change that caused it, and repeated until confirmed.
package janitor

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"google.golang.org/grpc"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/timeline"
)

const (
	minRetryDelay = 100 * time.Millisecond
	maxRetryDelay = 2 * time.Second
)

// A Janitor does the database's chores.
type Janitor struct {
	db         *store.DB
	bridge     pb.BridgeServiceClient
	artifacts  pb.ArtifactServiceClient
	claims     pb.ClaimServiceClient
	renditions pb.RenditionServiceClient
}

// New returns a janitor that reaches the other services through mesh.
func New(db *store.DB, mesh grpc.ClientConnInterface) *Janitor {
	return &Janitor{
		db:         db,
		bridge:     pb.NewBridgeServiceClient(mesh),
		artifacts:  pb.NewArtifactServiceClient(mesh),
		claims:     pb.NewClaimServiceClient(mesh),
		renditions: pb.NewRenditionServiceClient(mesh),
	}
}

// Run works until the context ends. Each chore goes at its own pace, so a service that is
// down or slow holds up no other.
func (j *Janitor) Run(ctx context.Context) {
	var working sync.WaitGroup
	defer working.Wait()
	working.Go(func() { j.repeat(ctx, j.closeOutputs) })

	deletions := newDeletions(j.db, j.stopAgents, j.eraseFiles, j.eraseRows, j.eraseClaims)
	deletions.reserve(ctx)
	for _, step := range deletions.steps {
		working.Go(func() { j.repeat(ctx, func(ctx context.Context) error { return deletions.advance(ctx, step) }) })
	}
}

// repeat does a chore whenever there may be work for it, and again after a failure.
func (j *Janitor) repeat(ctx context.Context, chore func(context.Context) error) {
	for delay := minRetryDelay; ctx.Err() == nil; {
		changed := j.db.Chores.Next()
		var retry <-chan time.Time
		if err := chore(ctx); err == nil {
			delay = minRetryDelay
		} else if ctx.Err() == nil {
			slog.WarnContext(ctx, "a chore failed", "error", err)
			retry = time.After(delay)
			delay = min(2*delay, maxRetryDelay)
		}
		select {
		case <-changed:
		case <-retry:
		case <-ctx.Done():
		}
	}
}

func (j *Janitor) closeOutputs(ctx context.Context) error {
	keys, err := store.Read(ctx, j.db, timeline.AbandonedOutputs)
	for _, key := range keys {
		abandoned, err := j.artifacts.AbandonOutput(ctx, &pb.AbandonOutputRequest{Key: key})
		output := abandoned.GetOutput()
		switch {
		case fault.Is(err, fault.NotFound):
		case fault.Has(err, reason.OutputDamaged):
			output = &pb.StoredOutput{Notice: api.OutputUnavailable}
		case err != nil:
			return err
		}
		crashpoint.Before(crashpoint.SettleOutput)
		if err := j.db.Write(ctx, func(tx *store.Tx) error { return timeline.CloseOutput(tx, key, output) }); err != nil {
			return err
		}
		crashpoint.After(crashpoint.SettleOutput)
	}
	return err
}
