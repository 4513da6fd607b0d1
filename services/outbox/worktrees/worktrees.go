// Package worktrees keeps sessions in worktrees that exist.
package worktrees

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/outbox/store"
)

// Worktrees connects a store to the service that knows the projects.
type Worktrees struct {
	Store    *store.Store
	Projects pb.ProjectServiceClient
}

// Resolve is ResolveFolder for the top of a worktree.
func (w Worktrees) Resolve(ctx context.Context, directory string) (*pb.Workspace, error) {
	return w.ResolveFolder(ctx, directory, "")
}

// ResolveFolder returns a folder of a worktree as an agent is to use it now.
func (w Worktrees) ResolveFolder(ctx context.Context, directory, subfolder string) (*pb.Workspace, error) {
	resolved, err := w.Projects.ResolveWorktree(ctx, &pb.ResolveWorktreeRequest{Directory: directory, Subfolder: subfolder})
	return resolved.GetWorkspace(), err
}

// ResolveHead is ResolveFolder for a message that is about to leave. If its run cannot
// start in the working folder, the session leaves that, and the message is not ready.
func (w Worktrees) ResolveHead(ctx context.Context, head store.Head) (*pb.Workspace, error) {
	workspace, err := w.ResolveFolder(ctx, head.Directory, head.Subfolder)
	if head.Joins != "" || !fault.Has(err, reason.NotASubfolder) {
		return workspace, err
	}
	return nil, cmp.Or(w.Store.LeaveSubfolder(ctx, head, fault.From(err).Message), err)
}

// Scan has a project's sessions follow worktrees that have moved, and takes the idle
// ones out of worktrees that are gone. With no project, it scans them all.
func (w Worktrees) Scan(ctx context.Context, projectID string) error {
	used, err := w.Store.Worktrees(ctx, projectID)
	if err != nil || len(used) == 0 {
		return err
	}
	found, err := w.Projects.CheckWorktrees(ctx, &pb.CheckWorktreesRequest{Worktrees: used})
	for _, moved := range found.GetMoved() {
		if err := w.Store.FollowMove(ctx, moved); err != nil {
			return err
		}
	}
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
