package push

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/homebase/homebase/internal/wait"
)

// settlingTime lets viewers come back after a restart, before their sessions count as
// unattended.
const settlingTime = 2 * time.Second

// Run sends notices until the context ends. Without a subscription it watches nothing.
func (s *Service) Run(ctx context.Context) error {
	for starting := true; ctx.Err() == nil; starting = false {
		changed := s.subscribers.Next()
		if ids, err := s.store.ids(ctx); err == nil && len(ids) == 0 {
			_ = wait.For(ctx, changed)
		} else if !starting || wait.Sleep(ctx, settlingTime) == nil {
			s.serveSubscribers(ctx)
		}
	}
	return nil
}

// serveSubscribers keeps the board current and a courier on each subscription, until
// the last of them has ended.
func (s *Service) serveSubscribers(ctx context.Context) {
	var workers sync.WaitGroup
	defer workers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.audience.setMatters(true)
	defer s.audience.setMatters(false)

	news := new(board)
	workers.Go(func() { news.watchSessions(ctx, s.mesh) })
	// A revoked device takes its subscriptions with it.
	workers.Go(func() { news.watchDevices(ctx, s.mesh, func() { s.subscribers.Notify() }) })

	couriers := map[int64]context.CancelFunc{}
	for ctx.Err() == nil {
		changed := s.subscribers.Next()
		ids, err := s.store.ids(ctx)
		if err != nil {
			slog.WarnContext(ctx, "list push subscriptions", "error", err)
			_ = wait.Sleep(ctx, settlingTime)
			continue
		} else if len(ids) == 0 {
			return
		}
		for id, dismiss := range couriers {
			if !slices.Contains(ids, id) {
				dismiss()
				delete(couriers, id)
			}
		}
		for _, id := range ids {
			if couriers[id] == nil {
				employed, dismiss := context.WithCancel(ctx)
				couriers[id] = dismiss
				workers.Go(func() { (&courier{service: s, news: news, subscriptionID: id}).run(employed) })
			}
		}
		_ = wait.For(ctx, changed)
	}
}
