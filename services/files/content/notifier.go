package content

import (
	"context"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
)

// quietTime lets a save that takes several steps count as one change.
const quietTime = 50 * time.Millisecond

// A notifier is a watcher that the kernel wakes.
type notifier struct{ *fsnotify.Watcher }

func newNotifier() (notifier, error) {
	events, err := fsnotify.NewWatcher()
	return notifier{events}, err
}

// add watches the folder rather than the file, since editors replace a file to save
// it and builds replace whole folders.
func (n notifier) add(path string) {
	for folder := filepath.Dir(path); n.Add(folder) != nil && folder != "/"; {
		folder = filepath.Dir(folder)
	}
}

func (n notifier) wait(ctx context.Context) error {
	var quiet <-chan time.Time
	for {
		select {
		case <-n.Events:
		case <-n.Errors: // Events were lost, so look at everything too.
		case <-quiet:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
		if quiet == nil {
			quiet = time.After(quietTime)
		}
	}
}
