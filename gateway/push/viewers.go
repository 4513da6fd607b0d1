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
	// A viewer has to ask again after each period, within the grace.
	viewingPeriod = 10 * time.Second
	gracePeriod   = 5 * time.Second
	// viewingLifetime outlasts any sender's wait for an endpoint.
	viewingLifetime = time.Hour
)

// viewers knows who is looking at which session. The zero value is ready for use.
type viewers struct {
	mu       sync.Mutex
	sessions map[string]viewing
	// hasSubscribers is whether anyone is subscribed. Until then, no period runs.
	hasSubscribers      bool
	changed, subscribed broadcast.Signal
}

type viewing struct {
	count int
	// lastViewedAt is the last moment at which one is known to have been there.
	lastViewedAt time.Time
}

// attend counts a viewer for one period, or until they leave. One who neither leaves
// nor asks again has lost their link, and is not taken to have seen anything.
func (v *viewers) attend(ctx context.Context, sessionID string, confirm func() error) error {
	v.add(sessionID, +1, true)
	err := confirm()
	if err == nil && v.awaitSubscribers(ctx) && wait.Sleep(ctx, viewingPeriod) == nil {
		time.AfterFunc(gracePeriod, func() { v.add(sessionID, -1, false) })
		return nil
	}
	v.add(sessionID, -1, true)
	return err
}

func (v *viewers) add(sessionID string, delta int, present bool) {
	defer v.changed.Notify()
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.sessions == nil {
		v.sessions = map[string]viewing{}
	}
	session := v.sessions[sessionID]
	session.count += delta
	if present {
		session.lastViewedAt = time.Now()
	}
	v.sessions[sessionID] = session
	maps.DeleteFunc(v.sessions, func(_ string, old viewing) bool {
		return old.count == 0 && time.Since(old.lastViewedAt) > viewingLifetime
	})
}

func (v *viewers) of(sessionID string) viewing {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.sessions[sessionID]
}

func (v *viewers) setHasSubscribers(hasSubscribers bool) {
	defer v.subscribed.Notify()
	v.mu.Lock()
	defer v.mu.Unlock()
	v.hasSubscribers = hasSubscribers
}

// awaitSubscribers reports false if the context ends first.
func (v *viewers) awaitSubscribers(ctx context.Context) bool {
	subscribed := v.subscribed.Next()
	v.mu.Lock()
	hasSubscribers := v.hasSubscribers
	v.mu.Unlock()
	return hasSubscribers || wait.For(ctx, subscribed) == nil
}
