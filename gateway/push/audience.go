package push

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/homebase/homebase/internal/broadcast"
	"github.com/homebase/homebase/internal/wait"
)

const (
	// A viewer has to ask again after each term, within the grace.
	term  = 10 * time.Second
	grace = 5 * time.Second
	// lookLifetime outlasts any courier's wait for an endpoint.
	lookLifetime = time.Hour
)

// An audience knows who is looking at which session. The zero value is ready for use.
type audience struct {
	mu       sync.Mutex
	sessions map[string]attention
	// matters is whether anyone is subscribed. Until then, no term runs.
	matters        bool
	changed, woken broadcast.Signal
}

type attention struct {
	viewers int
	// lookedAt is the last moment at which one is known to have been there.
	lookedAt time.Time
}

// attend counts a viewer for one term, or until they leave. One who neither leaves
// nor asks again has lost their link, and is not taken to have seen anything.
func (a *audience) attend(ctx context.Context, sessionID string, confirm func() error) error {
	a.count(sessionID, +1, true)
	err := confirm()
	if err == nil && a.awaitMattering(ctx) && wait.Sleep(ctx, term) == nil {
		time.AfterFunc(grace, func() { a.count(sessionID, -1, false) })
		return nil
	}
	a.count(sessionID, -1, true)
	return err
}

func (a *audience) count(sessionID string, viewers int, present bool) {
	defer a.changed.Notify()
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.sessions == nil {
		a.sessions = map[string]attention{}
	}
	session := a.sessions[sessionID]
	if session.viewers += viewers; present {
		session.lookedAt = time.Now()
	}
	a.sessions[sessionID] = session
	maps.DeleteFunc(a.sessions, func(_ string, old attention) bool { return old.viewers == 0 && time.Since(old.lookedAt) > lookLifetime })
}

func (a *audience) of(sessionID string) attention {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.sessions[sessionID]
}

func (a *audience) setMatters(matters bool) {
	defer a.woken.Notify()
	a.mu.Lock()
	defer a.mu.Unlock()
	a.matters = matters
}

// awaitMattering reports false if the context ends first.
func (a *audience) awaitMattering(ctx context.Context) bool {
	woken := a.woken.Next()
	a.mu.Lock()
	matters := a.matters
	a.mu.Unlock()
	return matters || wait.For(ctx, woken) == nil
}
