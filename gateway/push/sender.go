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
	firstPause    = time.Second
	maxPauseSteps = 3
)

// A sender takes the notices to one subscription, so a slow endpoint holds up no other.
type sender struct {
	service        *Service
	current        *noticeSet
	subscriptionID int64
	// progress is kept for the current notices. It spares the database, and
	// prevents repeats while the disk is full.
	progress map[string]progress
}

type progress struct {
	attempts int
	done     bool
}

func (s *sender) run(ctx context.Context) {
	s.progress = map[string]progress{}
	for ctx.Err() == nil {
		noticesChanged := s.current.changed.Next()
		viewersChanged := s.service.viewers.changed.Next()
		to, n, err := s.nextDue(ctx)
		switch {
		case err == nil && n != nil:
			s.deliver(ctx, to, *n)
			continue
		case err != nil && ctx.Err() == nil && !fault.Is(err, fault.NotFound):
			slog.WarnContext(ctx, "look for notices", "error", err)
		}
		select {
		case <-noticesChanged:
		case <-viewersChanged:
		case <-ctx.Done():
		}
	}
}

// nextDue returns a notice to send now, if there is one. On its way it marks as done
// those that someone has seen.
func (s *sender) nextDue(ctx context.Context) (*subscription, *notice, error) {
	to, err := s.service.store.get(ctx, s.subscriptionID)
	if err != nil {
		return nil, nil, err
	}
	notices := s.current.notices()
	maps.DeleteFunc(s.progress, func(id string, _ progress) bool {
		return !slices.ContainsFunc(notices, func(n notice) bool { return n.id == id })
	})
	for _, n := range notices {
		if !n.isRequest() && (n.at.Before(to.since) || time.Since(n.at) > noticeLifetime) {
			continue
		}
		if _, known := s.progress[n.id]; !known {
			done, err := s.service.store.isDone(ctx, s.subscriptionID, n.id)
			if err != nil {
				return nil, nil, err
			}
			s.progress[n.id] = progress{done: done}
		}
		switch viewing := s.service.viewers.of(n.sessionID); {
		case s.progress[n.id].done:
		case !n.isRequest() && viewing.lastViewedAt.After(n.at):
			s.markDone(ctx, n)
		case viewing.count == 0:
			return to, &n, nil
		}
	}
	return nil, nil, nil
}

// deliver makes one attempt. After a passing failure it only waits, since the notice
// may be due no longer by then. One that stays due is never given up.
func (s *sender) deliver(ctx context.Context, to *subscription, n notice) {
	if err := s.service.send(ctx, to, n); err != nil {
		if ctx.Err() != nil {
			return
		}
		// The message is left out because it names the push service.
		why, attempts := fault.From(err).Reason, s.progress[n.id].attempts+1
		slog.WarnContext(ctx, "push", "subscription", to.id, "reason", why, "attempt", attempts)
		if why == reason.PushFailed {
			s.progress[n.id] = progress{attempts: attempts}
			_ = wait.Sleep(ctx, firstPause<<(2*min(attempts-1, maxPauseSteps)))
			return
		}
	}
	s.markDone(ctx, n)
}

func (s *sender) markDone(ctx context.Context, n notice) {
	s.progress[n.id] = progress{done: true}
	if err := s.service.store.markDone(context.WithoutCancel(ctx), s.subscriptionID, n.id); err != nil {
		slog.WarnContext(ctx, "record a notice", "error", err)
	}
}
