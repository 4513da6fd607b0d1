package janitor

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/services/outbox/erase"
	"github.com/homebase/homebase/services/outbox/store"
)

// maxIDsInCall is the bound of EraseClaims.
const maxIDsInCall = 100

// A step removes what one place holds of deleted sessions.
type step struct {
	run func(ctx context.Context, sessionIDs []string) error
	// done has the sessions that it has finished and that are not confirmed yet. A crash
	// loses it, and every step is safe to repeat.
	done map[string]bool
}

// deletions confirms each deleted session once all steps have finished it.
type deletions struct {
	db    *store.DB
	steps []*step
	// mu guards each step's done, together with the stored list.
	mu sync.Mutex
}

func newDeletions(db *store.DB, erasers ...func(context.Context, []string) error) *deletions {
	d := &deletions{db: db}
	for _, run := range erasers {
		d.steps = append(d.steps, &step{run, map[string]bool{}})
	}
	return d
}

// advance takes one step for all the sessions that need it.
func (d *deletions) advance(ctx context.Context, s *step) error {
	ids, err := d.waitingFor(ctx, s)
	if err != nil {
		return err
	}
	if len(ids) > 0 {
		if err := s.run(ctx, ids); err != nil {
			return err
		}
	}
	return d.finish(ctx, s, ids)
}

func (d *deletions) waitingFor(ctx context.Context, s *step) ([]string, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	ids, err := erase.Pending(ctx, d.db)
	return slices.DeleteFunc(ids, func(id string) bool { return s.done[id] }), err
}

func (d *deletions) finish(ctx context.Context, s *step, ids []string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, id := range ids {
		s.done[id] = true
	}
	finished := slices.DeleteFunc(slices.Collect(maps.Keys(s.done)), func(id string) bool {
		return slices.ContainsFunc(d.steps, func(other *step) bool { return !other.done[id] })
	})
	for _, id := range finished {
		crashpoint.Before(crashpoint.ConfirmDelete)
		if err := erase.Confirm(ctx, d.db, id); err != nil {
			return err
		}
		crashpoint.After(crashpoint.ConfirmDelete)
		for _, each := range d.steps {
			delete(each.done, id)
		}
	}
	if len(finished) > 0 {
		d.reserve(ctx)
	}
	return nil
}

// reserve sets room aside for the next deletion, unless one is using it.
func (d *deletions) reserve(ctx context.Context) {
	ids, err := erase.Pending(ctx, d.db)
	if err == nil && len(ids) == 0 {
		err = d.db.SQL.Reserve()
	}
	if err != nil && ctx.Err() == nil {
		slog.WarnContext(ctx, "could not set room aside for deleting", "error", err)
	}
}

func (j *Janitor) stopAgents(ctx context.Context, ids []string) error {
	for _, id := range ids {
		if _, err := j.bridge.EndSession(ctx, &pb.EndSessionRequest{SessionId: id, Deleted: true}); err != nil {
			return err
		}
	}
	return nil
}

func (j *Janitor) eraseRows(ctx context.Context, ids []string) error {
	return erase.Sessions(ctx, j.db.SQL, ids)
}

func (j *Janitor) eraseFiles(ctx context.Context, ids []string) error {
	for _, id := range ids {
		if _, err := j.artifacts.DeleteArtifacts(ctx, &pb.DeleteArtifactsRequest{SessionId: id}); err != nil {
			return err
		}
	}
	// Only with the attachments gone can no new rendition be made of them.
	_, err := j.renditions.ClearRenditions(ctx, new(pb.ClearRenditionsRequest))
	return err
}

func (j *Janitor) eraseClaims(ctx context.Context, ids []string) error {
	for some := range slices.Chunk(ids, maxIDsInCall) {
		if _, err := j.claims.EraseClaims(ctx, &pb.EraseClaimsRequest{SessionIds: some}); err != nil {
			return err
		}
	}
	return nil
}
