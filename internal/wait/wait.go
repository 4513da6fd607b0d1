// Package wait blocks for no longer than a context lasts.
package wait

import (
	"context"
	"time"
)

// For returns once a channel delivers or closes, or else the context's error.
func For[T any](ctx context.Context, event <-chan T) error {
	select {
	case <-event:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Sleep returns after a delay, or else the context's error.
func Sleep(ctx context.Context, delay time.Duration) error { return For(ctx, time.After(delay)) }

// Every calls work at an interval, until the context ends.
func Every(ctx context.Context, interval time.Duration, work func()) {
	ticks := time.Tick(interval)
	for For(ctx, ticks) == nil {
		work()
	}
}

// Wake sends to a channel with a buffer of one, unless a wake-up waits there already.
func Wake(waiter chan<- struct{}) {
	select {
	case waiter <- struct{}{}:
	default:
	}
}
