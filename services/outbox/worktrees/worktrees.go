// Package worktrees keeps sessions in worktrees that exist.
package worktrees

import (
	"context"
	"log/slog"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
)

// Worktrees connects the sessions to the service that knows the projects.
type Worktrees struct {
	DB       *store.DB
	Projects pb.ProjectServiceClient
}

// Resolve returns a folder of a worktree as an agent is to use it now.
func (w Worktrees) Resolve(ctx context.Context, directory, subfolder string) (*pb.Workspace, error) {
	resolved, err := w.Projects.ResolveWorktree(ctx, &pb.ResolveWorktreeRequest{Directory: directory, Subfolder: subfolder})
	return resolved.GetWorkspace(), err
}

// Scan has a project's sessions follow worktrees that have moved, and takes the idle
// ones out of worktrees that are gone. With no project, it scans them all.
func (w Worktrees) Scan(ctx context.Context, projectID string) error {
	used, err := store.Query(ctx, w.DB, projectID, session.Worktrees)
	if err != nil || len(used) == 0 {
		return err
	}
	found, err := w.Projects.CheckWorktrees(ctx, &pb.CheckWorktreesRequest{Worktrees: used})
	for _, moved := range found.GetMoved() {
		if err := w.DB.Write(ctx, func(tx *store.Tx) error { return followMove(tx, moved) }); err != nil {
			return err
		}
	}
	for _, gone := range found.GetRemoved() {
		if err := w.DB.Write(ctx, func(tx *store.Tx) error { return MoveSessions(tx, gone) }); err != nil {
			return err
		}
	}
	return err
}

// TryScan scans every project, for a caller that must go on even if a disk hangs
// or is full.
func (w Worktrees) TryScan(ctx context.Context, timeout time.Duration) {
	scanning, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if err := w.Scan(scanning, ""); err != nil && ctx.Err() == nil {
		slog.WarnContext(ctx, "could not scan the worktrees", "error", err)
	}
}
