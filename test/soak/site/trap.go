package site

import (
	"context"
	"net"
	"path/filepath"

	"github.com/homebase/homebase/internal/crashpoint"
)

// A Trap holds every process that comes to a crash point.
type Trap struct {
	listener net.Listener
	sprung   chan struct{}
	first    net.Conn
}

// SetTrap sets one. Call Release.
func (s *Site) SetTrap(ctx context.Context, point string) (*Trap, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", filepath.Join(s.Env[crashpoint.Variable], point))
	if err != nil {
		return nil, err
	}
	t := &Trap{listener: listener, sprung: make(chan struct{})}
	go func() {
		defer close(t.sprung)
		t.first, _ = listener.Accept() // The others wait in its backlog.
	}()
	return t, nil
}

// Sprung reports whether a process is being held.
func (t *Trap) Sprung() bool {
	select {
	case <-t.sprung:
		return true
	default:
		return false
	}
}

// Release removes the trap, and lets all go on.
func (t *Trap) Release() {
	_ = t.listener.Close()
	<-t.sprung
	if t.first != nil {
		_ = t.first.Close()
	}
}
