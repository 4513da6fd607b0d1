package project

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/files/content"
	"github.com/homebase/homebase/services/files/git"
	"github.com/homebase/homebase/services/files/realpath"
)

// worktreeLifetime spares the blocks of one download a run of Git each.
const worktreeLifetime = 2 * time.Second

// recentWorktrees remembers what was resolved, until a project's trust changes.
type recentWorktrees struct {
	mu        sync.Mutex // guards expires, and both this map and earlier ones
	worktrees map[string]git.Repository
	expires   time.Time
}

// Worktree checks that a folder is a worktree of an added project, which may be a plain folder.
// The result's Folder has no symbolic links in it.
func (r *Registry) Worktree(ctx context.Context, directory string) (git.Repository, error) {
	r.recent.mu.Lock()
	if time.Now().After(r.recent.expires) {
		r.recent.worktrees = map[string]git.Repository{}
		r.recent.expires = time.Now().Add(worktreeLifetime)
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
	worktree = git.Repository{Folder: workspace.GetDirectory(), Trusted: workspace.GetTrusted()}
	r.recent.mu.Lock()
	defer r.recent.mu.Unlock()
	recent[directory] = worktree
	return worktree, nil
}

func (w *recentWorktrees) invalidate() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.expires = time.Time{}
}

// mainWorktrees remembers the folders that Git has called a main worktree, since asking
// again would be the longest step between a message and its agent. Only a repository's
// configuration can make it bare or move its checkout.
type mainWorktrees struct {
	configs sync.Map // fs.FileInfo, by folder
}

// inspect may leave out the branch and the other worktrees.
func (m *mainWorktrees) inspect(ctx context.Context, directory string) (*location, error) {
	config, err := os.Lstat(filepath.Join(directory, ".git", "config"))
	if err != nil || !git.IsWorktree(directory) || realpath.Partial(directory) != directory {
		return inspect(ctx, directory)
	}
	if known, ok := m.configs.Load(directory); ok && content.SameState(known.(fs.FileInfo), config) {
		l := standalone(directory)
		l.findAgentSettings()
		return l, nil
	}
	l, err := inspect(ctx, directory)
	if err == nil && l.main == directory && l.current.GetDirectory() == directory {
		m.configs.Store(directory, config)
	}
	return l, err
}
