// Package broadcast wakes the goroutines that wait for something to change.
package broadcast

import "sync"

// A Hub tells of changes by key. It carries no data, so a waiter that is slow
// costs nothing, and it keeps a key only while someone waits for it. The zero value
// is ready for use.
type Hub[K comparable] struct {
	mu   sync.Mutex
	next map[K]*change
}

// A change is the next one of a key.
type change struct {
	happened chan struct{}
	waiters  int
}

// Await returns a channel that closes at the key's next change. Call it before
// looking at the state, so that no change falls between, and call stop once when
// done with the channel.
func (h *Hub[K]) Await(key K) (changed <-chan struct{}, stop func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.next == nil {
		h.next = map[K]*change{}
	}
	next := h.next[key]
	if next == nil {
		next = &change{happened: make(chan struct{})}
		h.next[key] = next
	}
	next.waiters++
	return next.happened, func() { h.leave(key, next) }
}

func (h *Hub[K]) leave(key K, awaited *change) {
	h.mu.Lock()
	defer h.mu.Unlock()
	awaited.waiters--
	if awaited.waiters == 0 && h.next[key] == awaited {
		delete(h.next, key)
	}
}

// Notify tells of a change.
func (h *Hub[K]) Notify(key K) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if next := h.next[key]; next != nil {
		close(next.happened)
		delete(h.next, key)
	}
}
