package broadcast

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/homebase/homebase/internal/wait"
)

// A Feed tells its followers which keys have changed. A slow one costs a set of
// keys, however often those change. The zero value is ready for use.
type Feed[K comparable] struct {
	mu        sync.Mutex
	followers map[*Follower[K]]bool
}

// A Follower collects a feed's changes until it is closed.
type Follower[K comparable] struct {
	feed    *Feed[K]
	changed map[K]bool
	woken   chan struct{}
}

// Follow starts collecting.
func (f *Feed[K]) Follow() *Follower[K] {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.followers == nil {
		f.followers = map[*Follower[K]]bool{}
	}
	follower := &Follower[K]{f, map[K]bool{}, make(chan struct{}, 1)}
	f.followers[follower] = true
	return follower
}

// Notify tells of a change.
func (f *Feed[K]) Notify(key K) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for follower := range f.followers {
		follower.changed[key] = true
		wait.Wake(follower.woken)
	}
}

// Next waits for a change, and returns the keys changed since its last call.
func (f *Follower[K]) Next(ctx context.Context) ([]K, error) {
	if err := wait.For(ctx, f.woken); err != nil {
		return nil, err
	}
	f.feed.mu.Lock()
	defer f.feed.mu.Unlock()
	defer clear(f.changed)
	return slices.Collect(maps.Keys(f.changed)), nil
}

// Close stops collecting.
func (f *Follower[K]) Close() {
	f.feed.mu.Lock()
	defer f.feed.mu.Unlock()
	delete(f.feed.followers, f)
}
