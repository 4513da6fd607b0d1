package content

import (
	"context"
	"io/fs"
	"os"
	"time"

	"github.com/homebase/homebase/internal/wait"
)

const pollInterval = 200 * time.Millisecond

// A poller is a watcher that holds nothing open. It has what each path was when it was
// added, or nil for one that was missing.
type poller map[string]fs.FileInfo

// add keeps the first sight of a path, or a change between two would be missed.
func (p poller) add(path string) {
	if _, seen := p[path]; !seen {
		p[path], _ = os.Stat(path)
	}
}

// wait forgets the paths, which are then added again.
func (p poller) wait(ctx context.Context) error {
	defer clear(p)
	for {
		err := wait.Sleep(ctx, pollInterval)
		if err != nil || p.changed() {
			return err
		}
	}
}

func (p poller) changed() bool {
	for path, before := range p {
		now, _ := os.Stat(path)
		if !SameState(before, now) {
			return true
		}
	}
	return false
}

// SameState reports whether two looks at a path found no change. Nil stands for no file.
func SameState(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

func (poller) Close() error { return nil }
