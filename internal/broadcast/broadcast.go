// Package broadcast wakes the goroutines that wait for something to change.
package broadcast

import "sync"

// A Hub tells of changes by key. It carries no data, so a waiter that is slow
// costs nothing. The zero value is ready for use.
type Hub[K comparable] struct {
	mu   sync.Mutex
	next map[K]chan struct{}
}

// Next returns a channel that closes at the key's next change. Call it before
// looking at the state, so that no change falls between.
func (h *Hub[K]) Next(key K) <-chan struct{} {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.next == nil {
		h.next = map[K]chan struct{}{}
	}
	if h.next[key] == nil {
		h.next[key] = make(chan struct{})
	}
	return h.next[key]
}

// Notify tells of a change.
func (h *Hub[K]) Notify(key K) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if next := h.next[key]; next != nil {
		close(next)
		delete(h.next, key)
	}
}
