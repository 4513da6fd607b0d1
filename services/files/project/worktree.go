package project

import (
	"context"
	"sync"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/files/git"
)

// worktreeLifetime spares the blocks of one download a run of Git each.
const worktreeLifetime = 2 * time.Second

// A Worktree is a folder whose files may be read.
type Worktree struct {
	// Directory has no symbolic links in it.
	Directory             string
	InRepository, Trusted bool
}

// recentWorktrees remembers what was resolved, until a project's trust changes.
type recentWorktrees struct {
	mu        sync.Mutex
	worktrees map[string]Worktree
	expires   time.Time
}

// Worktree checks that a folder is a worktree of an added project.
func (r *Registry) Worktree(ctx context.Context, directory string) (Worktree, error) {
	r.recent.mu.Lock()
	if time.Now().After(r.recent.expires) {
		r.recent.worktrees, r.recent.expires = map[string]Worktree{}, time.Now().Add(worktreeLifetime)
	}
	// An answer goes into the map that was current before it was sought.
	recent := r.recent.worktrees
	worktree, known := recent[directory]
	r.recent.mu.Unlock()
	if known {
		return worktree, nil
	}

	resolved, err := r.ResolveWorktree(ctx, &pb.ResolveWorktreeRequest{Directory: directory})
	if err != nil {
		return worktree, err
	}
	workspace := resolved.GetWorkspace()
	worktree = Worktree{workspace.GetDirectory(), git.IsWorktree(workspace.GetDirectory()), workspace.GetTrusted()}
	r.recent.mu.Lock()
	defer r.recent.mu.Unlock()
	recent[directory] = worktree
	return worktree, nil
}

func (w *recentWorktrees) forget() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.expires = time.Time{}
}
