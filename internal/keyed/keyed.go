// Package keyed has a mutex for each key, which takes memory only while it is wanted.
package keyed

import "sync"

// A Mutex excludes others from one key at a time. Its zero value is ready.
type Mutex[K comparable] struct {
	mu    sync.Mutex
	locks map[K]*lock
}

type lock struct {
	sync.Mutex
	users int // holding it or waiting for it
}

// Lock waits until nobody else holds a key.
func (m *Mutex[K]) Lock(key K) (unlock func()) {
	m.mu.Lock()
	if m.locks == nil {
		m.locks = map[K]*lock{}
	}
	l := m.locks[key]
	if l == nil {
		l = new(lock)
		m.locks[key] = l
	}
	l.users++
	m.mu.Unlock()

	l.Lock()
	return func() {
		l.Unlock()
		m.mu.Lock()
		defer m.mu.Unlock()
		l.users--
		if l.users == 0 {
			delete(m.locks, key)
		}
	}
}
