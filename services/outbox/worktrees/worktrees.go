// Package worktrees keeps sessions in worktrees that exist.
package worktrees

import (
	"context"
	"log/slog"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/outbox/store"
)

// Worktrees connects a store to the service that knows the projects.
type Worktrees struct {
	Store    *store.Store
	Projects pb.ProjectServiceClient
}

// Resolve returns a worktree as an agent is to use it now.
func (w Worktrees) Resolve(ctx context.Context, directory string) (*pb.Workspace, error) {
	resolved, err := w.Projects.ResolveWorktree(ctx, &pb.ResolveWorktreeRequest{Directory: directory})
	return resolved.GetWorkspace(), err
}

// Scan moves idle sessions out of a project's worktrees that are gone. With no
// project, it scans them all.
func (w Worktrees) Scan(ctx context.Context, projectID string) error {
	used, err := w.Store.Worktrees(ctx, projectID)
	if err != nil || len(used) == 0 {
		return err
	}
	found, err := w.Projects.FindRemovedWorktrees(ctx, &pb.FindRemovedWorktreesRequest{Worktrees: used})
	for _, gone := range found.GetRemoved() {
		if err := w.Store.Evacuate(ctx, gone); err != nil {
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
