package proc

import (
	"context"
	"time"

	"github.com/homebase/homebase/internal/wait"
)

// A leader starts a command soon after a line that it wrote or read. So the process table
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

// NoteActivity says that a leader has read or written something. It never blocks.
func (r *Reaper) NoteActivity() { wait.Wake(r.activity) }

// recordDescendants is for macOS, which hides the environment of its own programs. A process
// whose whole group loses its parent between two calls is missed.
//
// It reads the process table once for all families, and reports whether there are any.
func (r *Reaper) recordDescendants() bool {
	table := processTable()
	r.mu.Lock()
	defer r.mu.Unlock()
	for f := range r.families {
		if f.observe(table) {
			_ = r.records.save(f) // It matters only if we crash.
		}
	}
	return len(r.families) > 0
}
