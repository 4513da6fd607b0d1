package supervisor

import (
	"context"
	"time"

	"github.com/homebase/homebase/internal/wait"
)

const (
	minRestartDelay = 50 * time.Millisecond
	maxRestartDelay = 3 * time.Second
	// stableAfter is how long a service must live for its next death to count as
	// a first.
	stableAfter = 10 * time.Second

	probeInterval = 5 * time.Second
	hungAfter     = 30 * time.Second
)

// keepRunning calls run again whenever it returns: at once, and then with a
// growing delay if it keeps returning soon.
func keepRunning(ctx context.Context, run func()) {
	var delay time.Duration
	for ctx.Err() == nil {
		started := time.Now()
		run()
		if time.Since(started) >= stableAfter {
			delay = 0
		}
		_ = wait.Sleep(ctx, delay)
		delay = min(max(2*delay, minRestartDelay), maxRestartDelay)
	}
}

// untilNextRound returns about probeInterval. All that the supervisor repeats falls on the
// same instants, so that it wakes an idle computer once for all of it.
func untilNextRound() time.Duration {
	now := time.Now()
	return now.Add(probeInterval).Round(probeInterval).Sub(now)
}

// awaitHang returns true once probes have failed for hungAfter, and false when
// the context ends. It counts probes rather than reading a clock, so a night of
// sleep costs at most the one that was under way.
func awaitHang(ctx context.Context, probe func(context.Context) error) bool {
	for failing := time.Duration(0); failing < hungAfter; {
		round, cancel := context.WithTimeout(ctx, untilNextRound())
		err := probe(round)
		<-round.Done()
		cancel()
		switch {
		case ctx.Err() != nil:
			return false
		case err != nil:
			failing += probeInterval
		default:
			failing = 0
		}
	}
	return true
}
