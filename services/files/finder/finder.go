// Package finder finds a worktree's files by a few characters of their paths.
package finder

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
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
	return find(files, query, limit), nil
}

// An index lists the files that Git does not ignore. It walks the worktree itself
// and asks Git only about what is untracked, which spares Git a walk of its own.
type index struct {
	// mu guards the whole tree. It also lets the searches of successive keystrokes share one listing.
	mu      sync.Mutex
	tracked []string // sorted
	root    *folder
}

// files returns the entries of each folder as they are now. A call that is
// cancelled leaves the next what it has read.
func (x *index) files(ctx context.Context, repository git.Repository) (files [][]entry, err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.root == nil {
		x.tracked, err = repository.Paths(ctx, "ls-files", "-z", "--cached")
		if err != nil {
			return nil, err
		}
		x.root = new(folder)
	}
	// Level by level, so that no ignored folder is entered.
	for level := []*folder{x.root}; len(level) > 0; {
		if err := x.refresh(ctx, repository, level); err != nil {
			return nil, err
		}
		var next []*folder
		for _, f := range level {
			files = append(files, f.entries)
			next = append(next, f.subfolders...)
		}
		level = next
	}
	return files, nil
}

// refresh reads those folders again that have changed, and runs Git at most once.
func (x *index) refresh(ctx context.Context, repository git.Repository, folders []*folder) error {
	readings := make([]*reading, len(folders))
	onAllCores(len(folders), func(i int) {
		if ctx.Err() == nil {
			readings[i] = folders[i].readIfChanged(repository.Folder, x.tracked)
		}
	})
	if err := ctx.Err(); err != nil {
		return err
	}
	readings = slices.DeleteFunc(readings, func(r *reading) bool { return r == nil })
	var untracked []string
	for _, r := range readings {
		untracked = append(untracked, r.untracked...)
	}
	ignored, err := repository.Ignored(ctx, untracked)
	if err == nil {
		onAllCores(len(readings), func(i int) { readings[i].apply(ignored) })
	}
	return err
}

func onAllCores(count int, work func(i int)) {
	var workers sync.WaitGroup
	var taken atomic.Int64
	for range min(count, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for n := int(taken.Add(1)); n <= count; n = int(taken.Add(1)) {
				work(n - 1)
			}
		})
	}
	workers.Wait()
}
