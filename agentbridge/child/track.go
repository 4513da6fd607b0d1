package child

import (
	"context"
	"time"

	"github.com/homebase/homebase/internal/wait"
)

// An agent starts a command soon after a line that it wrote or read. So the process table
// is read often while lines pass, and ever more rarely afterwards.
const (
	minTrackInterval = 100 * time.Millisecond
	maxTrackInterval = 5 * time.Second
)

// track calls look some time after each activity, and goes on for as long as that
// returns true.
func track(ctx context.Context, activity <-chan struct{}, look func() (again bool)) {
	var interval time.Duration
	var due <-chan time.Time // nil while there is nothing to look at
	for {
		select {
		case <-activity:
			interval = minTrackInterval
			_ = wait.Sleep(ctx, interval)
		case <-due:
			interval = min(2*interval, maxTrackInterval)
		case <-ctx.Done():
			return
		}
		due = nil
		if look() {
			due = time.After(interval)
		}
	}
}

// noteActivity never blocks.
func (l *Launcher) noteActivity() {
	select {
	case l.activity <- struct{}{}:
	default:
	}
}

// recordDescendants reads the process table once for all agents, and reports whether there
// are any.
func (l *Launcher) recordDescendants() bool {
	table := processTable()
	l.mu.Lock()
	defer l.mu.Unlock()
	for p := range l.alive {
		if p.family.observe(table) {
			_ = l.records.save(p.family) // It matters only if we crash.
		}
	}
	return len(l.alive) > 0
}
