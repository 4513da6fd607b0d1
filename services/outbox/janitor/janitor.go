// Package janitor finishes the work that spans outbox and another service. Each
// chore is recorded with the change that caused it, and repeated until confirmed.
package janitor

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/outbox/store"
)

const retryDelay = time.Second

// A Janitor does a store's chores.
type Janitor struct {
	Store     *store.Store
	Bridge    pb.BridgeServiceClient
	Artifacts pb.ArtifactServiceClient
}

// Run works until the context ends.
func (j *Janitor) Run(ctx context.Context) {
	for ctx.Err() == nil {
		changed := j.Store.ChoresChanged()
		var retry <-chan time.Time
		if err := errors.Join(j.forgetSessions(ctx), j.settleOutputs(ctx)); err != nil && ctx.Err() == nil {
			slog.WarnContext(ctx, "a chore failed", "error", err)
			retry = time.After(retryDelay)
		}
		select {
		case <-changed:
		case <-retry:
		case <-ctx.Done():
		}
	}
}

func (j *Janitor) forgetSessions(ctx context.Context) error {
	ids, err := j.Store.DeletedSessions(ctx)
	// Every agent first, since stopping must not wait for the artifacts service.
	for _, id := range ids {
		if _, err := j.Bridge.EndSession(ctx, &pb.EndSessionRequest{SessionId: id, Deleted: true}); err != nil {
			return err
		}
	}
	for _, id := range ids {
		if _, err := j.Artifacts.DeleteArtifacts(ctx, &pb.DeleteArtifactsRequest{SessionId: id}); err != nil {
			return err
		}
		crashpoint.Before(crashpoint.ConfirmDelete)
		if err := j.Store.ConfirmDeleted(ctx, id); err != nil {
			return err
		}
		crashpoint.After(crashpoint.ConfirmDelete)
	}
	return err
}

func (j *Janitor) settleOutputs(ctx context.Context) error {
	keys, err := j.Store.AbandonedOutputs(ctx)
	for _, key := range keys {
		abandoned, err := j.Artifacts.AbandonOutput(ctx, &pb.AbandonOutputRequest{Key: key})
		output := abandoned.GetOutput()
		switch {
		case fault.Is(err, fault.NotFound):
		case err != nil && fault.From(err).Reason == "OUTPUT_DAMAGED":
			output = &pb.StoredOutput{Notice: api.OutputUnavailable}
		case err != nil:
			return err
		}
		crashpoint.Before(crashpoint.SettleOutput)
		if err := j.Store.SettleOutput(ctx, key, output); err != nil {
			return err
		}
		crashpoint.After(crashpoint.SettleOutput)
	}
	return err
}
