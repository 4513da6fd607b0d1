// Package keylock has a lock for each of many keys, and keeps only those in use.
package keylock

import "sync"

// A Set is ready to use as its zero value.
type Set struct {
	mu    sync.Mutex
	locks map[string]*lock
}

type lock struct {
	sync.Mutex
	users int // those that hold it or wait for it, guarded by Set.mu
}

// Lock waits for a key's lock.
func (s *Set) Lock(key string) (unlock func()) {
	l := s.join(key)
	l.Lock()
	return func() {
		l.Unlock()
		s.leave(key, l)
	}
}

func (s *Set) join(key string) *lock {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.locks == nil {
		s.locks = map[string]*lock{}
	}
	if s.locks[key] == nil {
		s.locks[key] = new(lock)
	}
	s.locks[key].users++
	return s.locks[key]
}

func (s *Set) leave(key string, l *lock) {
	s.mu.Lock()
	defer s.mu.Unlock()
	l.users--
	if l.users == 0 {
		delete(s.locks, key)
	}
}
