// Package finder finds a worktree's files by a few characters of their paths.
package finder

import (
	"context"
	"sync"
	"time"

	"github.com/homebase/homebase/services/files/git"
)

// keepFor is how long a listing is held after the last search.
const keepFor = 5 * time.Minute

// A Finder remembers recent listings. The zero value is ready for use.
type Finder struct {
	mu      sync.Mutex
	indexes map[string]*held
}

type held struct {
	index  *index
	expiry *time.Timer
}

// Find returns the best paths for a query.
func (f *Finder) Find(ctx context.Context, repository git.Repository, query string, limit int) ([]string, error) {
	x, err := f.recall(repository.Folder).refreshed(ctx, repository)
	if err == nil && x == nil {
		x, err = list(ctx, repository)
	}
	if err != nil {
		return nil, err
	}
	f.remember(repository.Folder, x)
	return best(x.entries(), query, limit), nil
}

func (f *Finder) recall(worktree string) *index {
	f.mu.Lock()
	defer f.mu.Unlock()
	if h := f.indexes[worktree]; h != nil {
		return h.index
	}
	return nil
}

func (f *Finder) remember(worktree string, x *index) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if h := f.indexes[worktree]; h != nil {
		h.index = x
		h.expiry.Reset(keepFor)
		return
	}
	if f.indexes == nil {
		f.indexes = map[string]*held{}
	}
	f.indexes[worktree] = &held{x, time.AfterFunc(keepFor, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.indexes, worktree)
	})}
}
