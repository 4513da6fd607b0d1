package child

import (
	"context"
	"sync"
	"time"

	"github.com/homebase/homebase/internal/wait"
)

// Patience returns a context that ends once the agent has kept us waiting for so
// long. The time that we spend on its earlier lines does not count: a reply that
// is stuck behind a flood is no sign of a hang.
func (p *Process) Patience(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return p.backlog.timeout(ctx, limit)
}

// A backlog measures how long we have not been listening.
type backlog struct {
	mu    sync.Mutex
	total time.Duration
	since time.Time // zero while we listen
}

func (b *backlog) during(work func()) {
	b.mu.Lock()
	b.since = time.Now()
	b.mu.Unlock()
	work()
	b.mu.Lock()
	b.total += time.Since(b.since)
	b.since = time.Time{}
	b.mu.Unlock()
}

func (b *backlog) elapsed() time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.since.IsZero() {
		return b.total
	}
	return b.total + time.Since(b.since)
}

func (b *backlog) timeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	start, before := time.Now(), b.elapsed()
	go func() {
		defer cancel()
		for left := limit; left > 0; left = limit - time.Since(start) + b.elapsed() - before {
			if wait.Sleep(ctx, max(left, time.Millisecond)) != nil {
				return
			}
		}
	}()
	return ctx, cancel
}
