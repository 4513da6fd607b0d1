package push

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/homebase/homebase/internal/wait"
)

// startDelay lets viewers come back after a restart, before their sessions count as
// unattended.
const startDelay = 2 * time.Second

// Run sends notices until the context ends. Without a subscription it watches nothing.
func (s *Service) Run(ctx context.Context) error {
	for starting := true; ctx.Err() == nil; starting = false {
		changed := s.subscribers.Next()
		if ids, err := s.store.ids(ctx); err == nil && len(ids) == 0 {
			_ = wait.For(ctx, changed)
			continue
		}
		if starting {
			_ = wait.Sleep(ctx, startDelay)
		}
		s.serveSubscribers(ctx)
	}
	return nil
}

// serveSubscribers keeps the notices current and a sender on each subscription, until
// the last of them has ended.
func (s *Service) serveSubscribers(ctx context.Context) {
	var workers sync.WaitGroup
	defer workers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.viewers.setHasSubscribers(true)
	defer s.viewers.setHasSubscribers(false)

	current := new(noticeSet)
	workers.Go(func() { current.watchSessions(ctx, s.mesh) })
	// A revoked device takes its subscriptions with it.
	workers.Go(func() { current.watchDevices(ctx, s.mesh, s.subscribers.Notify) })

	senders := map[int64]context.CancelFunc{}
	for ctx.Err() == nil {
		changed := s.subscribers.Next()
		ids, err := s.store.ids(ctx)
		if err != nil {
			slog.WarnContext(ctx, "list push subscriptions", "error", err)
			_ = wait.Sleep(ctx, startDelay)
			continue
		}
		if len(ids) == 0 {
			return
		}
		for id, stop := range senders {
			if !slices.Contains(ids, id) {
				stop()
				delete(senders, id)
			}
		}
		for _, id := range ids {
			if senders[id] == nil {
				senderCtx, stop := context.WithCancel(ctx)
				senders[id] = stop
				workers.Go(func() { (&sender{service: s, current: current, subscriptionID: id}).run(senderCtx) })
			}
		}
		_ = wait.For(ctx, changed)
	}
}
