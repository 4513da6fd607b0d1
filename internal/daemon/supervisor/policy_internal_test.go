package supervisor

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/homebase/homebase/test/expect"
)

func TestRestartsAtOnceThenWithBackoff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		lives := []time.Duration{0, 0, 0, 0, 0, 0, 0, 0, 0, time.Minute, 0, 0}
		var delays []int64
		died := time.Now()
		keepRunning(ctx, func() {
			delays = append(delays, time.Since(died).Milliseconds())
			time.Sleep(lives[len(delays)-1])
			if died = time.Now(); len(delays) == len(lives) {
				cancel()
			}
		})
		expect.Equal(t, "delays", delays[1:], []int64{0, 50, 100, 200, 400, 800, 1600, 3000, 3000, 0, 50})
	})
}

func TestHangsAfterThirtyWakingSeconds(t *testing.T) {
	const night = 8 * time.Hour
	errSilent := errors.New("no answer")
	for name, c := range map[string]struct {
		probe func(ctx context.Context, n int) error
		want  time.Duration
	}{
		"silent":   {func(ctx context.Context, _ int) error { <-ctx.Done(); return errSilent }, 30 * time.Second},
		"refusing": {func(context.Context, int) error { return errSilent }, 30 * time.Second},
		"answers once": {func(_ context.Context, n int) error {
			if n == 5 {
				return nil
			}
			return errSilent
		}, 60 * time.Second},
		"asleep in the first probe": {func(_ context.Context, n int) error {
			if n == 0 {
				time.Sleep(night)
			}
			return errSilent
		}, night + 25*time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			start, probes := time.Now(), -1
			hung := awaitHang(t.Context(), func(ctx context.Context) error { probes++; return c.probe(ctx, probes) })
			expect.Equal(t, name, []any{hung, time.Since(start)}, []any{true, c.want})
		})
	}
}
