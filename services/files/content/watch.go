package content

import (
	"context"
	"path/filepath"
	"runtime"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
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
	notified, err := newNotifier()
	if err != nil {
		return poller{}
	}
	return notified
}

// Watch sends the version of each path now and after each change, until the
// context ends.
func Watch(ctx context.Context, scope confine.Scope, paths []string, send func(*pb.WatchFilesResponse) error) error {
	return watch(ctx, newWatcher(runtime.GOOS), scope, paths, send)
}

func watch(ctx context.Context, w watcher, scope confine.Scope, paths []string, send func(*pb.WatchFilesResponse) error) error {
	defer w.Close()
	for sent := map[string]string{}; ; {
		for _, path := range paths {
			version, err := watchedVersion(w, scope, path)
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
	} else if err != nil {
		return "", err
	}
	return Version(resolved, info), nil
}
