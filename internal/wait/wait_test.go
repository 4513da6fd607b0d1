package wait_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/homebase/homebase/internal/wait"
	"github.com/homebase/homebase/test/expect"
)

func TestEveryEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 3500*time.Millisecond)
		defer cancel()
		calls := 0
		wait.Every(ctx, time.Second, func() { calls++ })
		expect.Equal(t, "calls", calls, 3)
	})
}

func TestWakeNeverBlocks(t *testing.T) {
	waiter := make(chan struct{}, 1)
	wait.Wake(waiter)
	wait.Wake(waiter)
	expect.Equal(t, "wake-ups", len(waiter), 1)
}
