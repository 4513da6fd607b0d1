package content

import (
	"context"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/files/confine"
)

// quietTime lets a save that takes several steps count as one change.
const quietTime = 50 * time.Millisecond

// Watch sends the version of each path now and after each change, until the
// context ends.
func Watch(ctx context.Context, scope confine.Scope, paths []string, send func(*pb.WatchFilesResponse) error) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	defer watcher.Close()

	for sent := map[string]string{}; ; {
		for _, path := range paths {
			version, err := watchedVersion(watcher, scope, path)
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
		if err := awaitEvents(ctx, watcher); err != nil {
			return err
		}
	}
}

// watchedVersion watches folders rather than files, since editors replace a file
// to save it and builds replace whole folders.
func watchedVersion(watcher *fsnotify.Watcher, scope confine.Scope, path string) (string, error) {
	watchAbove := func(path string) {
		for folder := filepath.Dir(path); watcher.Add(folder) != nil && folder != "/"; {
			folder = filepath.Dir(folder)
		}
	}
	resolved, _, err := scope.Resolve(path)
	if err != nil && !fault.Is(err, fault.NotFound) {
		return "", err
	}
	watchAbove(filepath.Clean(scope.Join(path)))
	if resolved != "" {
		watchAbove(resolved)
	}
	// Again, now that no change can go unseen.
	resolved, info, err := scope.Resolve(path)
	if fault.Is(err, fault.NotFound) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	return Version(resolved, info), nil
}

func awaitEvents(ctx context.Context, watcher *fsnotify.Watcher) error {
	var quiet <-chan time.Time
	for {
		select {
		case <-watcher.Events:
		case <-watcher.Errors: // Events were lost, so look at everything too.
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
