package push

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/wait"
)

// The pause between attempts grows fourfold, from a second to about a minute.
const (
	firstPause = time.Second
	maxGrowths = 3
)

// A courier takes the news to one subscription, so a slow endpoint holds up no other.
type courier struct {
	service        *Service
	news           *board
	subscriptionID int64
	// progress is kept for the notices on the board. It spares the database, and
	// prevents repeats while the disk is full.
	progress map[string]progress
}

type progress struct {
	attempts int
	settled  bool
}

func (c *courier) run(ctx context.Context) {
	c.progress = map[string]progress{}
	for ctx.Err() == nil {
		news, audience := c.news.changed.Next(), c.service.audience.changed.Next()
		to, n, err := c.nextDue(ctx)
		switch {
		case err == nil && n != nil:
			c.deliver(ctx, to, *n)
			continue
		case err != nil && ctx.Err() == nil && !fault.Is(err, fault.NotFound):
			slog.WarnContext(ctx, "look for notices", "error", err)
		}
		select {
		case <-news:
		case <-audience:
		case <-ctx.Done():
		}
	}
}

// nextDue returns a notice to send now, if there is one. On its way it settles those
// that someone has seen.
func (c *courier) nextDue(ctx context.Context) (*subscription, *notice, error) {
	to, err := c.service.store.get(ctx, c.subscriptionID)
	if err != nil {
		return nil, nil, err
	}
	notices := c.news.notices()
	maps.DeleteFunc(c.progress, func(id string, _ progress) bool {
		return !slices.ContainsFunc(notices, func(n notice) bool { return n.id == id })
	})
	for _, n := range notices {
		if !n.isRequest() && (n.at.Before(to.since) || time.Since(n.at) > shelfLife) {
			continue
		}
		if _, known := c.progress[n.id]; !known {
			settled, err := c.service.store.isSettled(ctx, c.subscriptionID, n.id)
			if err != nil {
				return nil, nil, err
			}
			c.progress[n.id] = progress{settled: settled}
		}
		switch attention := c.service.audience.of(n.sessionID); {
		case c.progress[n.id].settled:
		case !n.isRequest() && attention.lookedAt.After(n.at):
			c.settle(ctx, n)
		case attention.viewers == 0:
			return to, &n, nil
		}
	}
	return nil, nil, nil
}

// deliver makes one attempt. After a passing failure it only waits, since the notice
// may be due no longer by then. One that stays due is never given up.
func (c *courier) deliver(ctx context.Context, to *subscription, n notice) {
	if err := c.service.send(ctx, to, n); err != nil {
		if ctx.Err() != nil {
			return
		}
		// The message is left out because it names the push service.
		why, attempts := fault.From(err).Reason, c.progress[n.id].attempts+1
		slog.WarnContext(ctx, "push", "subscription", to.id, "reason", why, "attempt", attempts)
		if why == reason.PushFailed {
			c.progress[n.id] = progress{attempts: attempts}
			_ = wait.Sleep(ctx, firstPause<<(2*min(attempts-1, maxGrowths)))
			return
		}
	}
	c.settle(ctx, n)
}

func (c *courier) settle(ctx context.Context, n notice) {
	c.progress[n.id] = progress{settled: true}
	if err := c.service.store.settle(context.WithoutCancel(ctx), c.subscriptionID, n.id); err != nil {
		slog.WarnContext(ctx, "record a notice", "error", err)
	}
}
