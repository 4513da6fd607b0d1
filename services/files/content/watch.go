package content

import (
	"context"
	"path/filepath"
	"runtime"
	"time"

	"github.com/fsnotify/fsnotify"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/filename"
	"github.com/homebase/homebase/services/files/confine"
)

// A watcher tells when some files may have changed.
type watcher interface {
	// add watches a path, which need not exist.
	add(path string)
	wait(ctx context.Context) error
	Close() error
}

// newWatcher polls on macOS, where kqueue would take a descriptor for each entry of a
// watched folder, and wherever the system has no watch left to give.
func newWatcher(goos string) watcher {
	if goos == "darwin" {
		return poller{}
	}
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return poller{}
	}
	return notifier{events}
}

// Watch sends the version of each path now and after each change, until the
// context ends.
func Watch(ctx context.Context, scope confine.Scope, paths []string, send func(*pb.WatchFilesResponse) error) error {
	return watch(ctx, newWatcher(runtime.GOOS), scope, paths, send)
}

func watch(ctx context.Context, w watcher, scope confine.Scope, paths []string, send func(*pb.WatchFilesResponse) error) error {
	defer w.Close()
	sent := map[string]string{}
	for {
		for _, path := range paths {
			version, err := watchedVersion(w, scope, filename.Unescape(path))
			if err != nil {
				return err
			}
			if previous, seen := sent[path]; !seen || previous != version {
				sent[path] = version
				if err := send(&pb.WatchFilesResponse{Path: path, ContentVersion: version}); err != nil {
					return err
				}
			}
		}
		if err := w.wait(ctx); err != nil {
			return err
		}
	}
}

func watchedVersion(w watcher, scope confine.Scope, path string) (string, error) {
	resolved, _, err := scope.Resolve(path)
	if err != nil && !fault.Is(err, fault.NotFound) {
		return "", err
	}
	w.add(filepath.Clean(scope.Join(path)))
	if resolved != "" {
		w.add(resolved)
	}
	// Again, now that no change can go unseen.
	resolved, info, err := scope.Resolve(path)
	if fault.Is(err, fault.NotFound) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	return Version(resolved, info), nil
}

// quietTime lets a save that takes several steps count as one change.
const quietTime = 50 * time.Millisecond

// A notifier is a watcher that the kernel wakes.
type notifier struct{ *fsnotify.Watcher }

// add watches the folder rather than the file, since editors replace a file to save
// it and builds replace whole folders.
func (n notifier) add(path string) {
	folder := filepath.Dir(path)
	if err := n.Add(folder); err != nil && folder != "/" {
		n.add(folder) // The folder may be missing too.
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
