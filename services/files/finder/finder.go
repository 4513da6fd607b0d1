// Package finder finds a worktree's files by a few characters of their paths.
package finder

import (
	"context"
	"sync"
	"time"

	"github.com/homebase/homebase/services/files/git"
)

// keepFor frees an index, and bounds how long it misses what leaves no trace in
// the worktree, such as a rule in .git/info/exclude.
const keepFor = 5 * time.Minute

// A Finder remembers recent listings. The zero value is ready for use.
type Finder struct {
	indexes sync.Map // *index, by worktree
}

// Find returns the best paths for a query.
func (f *Finder) Find(ctx context.Context, repository git.Repository, query string, limit int) ([]string, error) {
	held, known := f.indexes.LoadOrStore(repository.Folder, new(index))
	if !known {
		time.AfterFunc(keepFor, func() { f.indexes.Delete(repository.Folder) })
	}
	files, err := held.(*index).files(ctx, repository)
	if err != nil {
		return nil, err
	}
	return best(files, query, limit), nil
}
