package link

import (
	"context"
	"sync"
	"time"

	"github.com/homebase/homebase/internal/broadcast"
	"github.com/homebase/homebase/internal/wait"
)

const (
	// windowTime is how long a full window takes to arrive, and so how long a
	// download can delay anything else.
	windowTime = 250 * time.Millisecond
	minWindow  = 256 << 10
	maxWindow  = 4 << 20
	// headroom is for short replies, which therefore never wait for long ones.
	headroom = 256 << 10
)

// A window keeps a channel from sending much more than its device has received.
// Otherwise a download would queue up in sockets and at the relay, where nothing
// can overtake it. The zero value is ready for use.
type window struct {
	mu                 sync.Mutex
	sent, acknowledged int64
	size               int64
	opened             broadcast.Signal

	// The rate is measured from here on.
	since      time.Time
	sinceBytes int64
}

func (w *window) reserve(ctx context.Context, bytes int, short bool) error {
	for {
		w.mu.Lock()
		limit := min(max(w.size, minWindow), maxWindow)
		if short {
			limit += headroom
		}
		if w.sent-w.acknowledged < limit {
			w.sent += int64(bytes)
			w.mu.Unlock()
			return nil
		}
		opened := w.opened.Next()
		w.mu.Unlock()
		if err := wait.For(ctx, opened); err != nil {
			return err
		}
	}
}

func (w *window) acknowledge(total int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.acknowledged = min(max(total, w.acknowledged), w.sent)
	arrived, elapsed := w.acknowledged-w.sinceBytes, time.Since(w.since)
	if elapsed < windowTime {
		w.size = max(w.size, arrived)
	} else {
		w.size = int64(float64(arrived) * windowTime.Seconds() / elapsed.Seconds())
		w.since = time.Now()
		w.sinceBytes = w.acknowledged
	}
	w.opened.Notify()
}
