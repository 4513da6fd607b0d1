package sandbox

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/wait"
)

const (
	// pathsInWatch is the bound of WatchFiles.
	pathsInWatch = 256
	maxWatched   = 4 * pathsInWatch
	// gatherTime lets a page that is loading ask for more before the watch starts over.
	gatherTime = 100 * time.Millisecond
)

var (
	errOutdated  = errors.New("a file has changed")
	errStartOver = errors.New("the files to watch have changed")
)

// noteRead records the version of a file when it is first served, or "" if it is missing.
func (s *Sandbox) noteRead(id, path, version string) {
	_ = s.update(id, func(p *preview) error { // One that has ended needs no record.
		if _, known := p.read[path]; !known && len(p.read) < maxWatched {
			p.read[path] = version
			p.changed.Notify()
		}
		return nil
	})
}

// AwaitChange returns once a file that a preview has asked for is not as it was served.
func (s *Sandbox) AwaitChange(ctx context.Context, id string) error {
	for {
		var worktree string
		var read map[string]string
		var changed <-chan struct{}
		err := s.update(id, func(p *preview) error {
			worktree, read, changed = p.worktree, maps.Clone(p.read), p.changed.Next()
			return nil
		})
		if err != nil {
			return err
		}

		group, watching := errgroup.WithContext(ctx)
		for paths := range slices.Chunk(slices.Collect(maps.Keys(read)), pathsInWatch) {
			group.Go(func() error { return s.watch(watching, worktree, paths, read) })
		}
		group.Go(func() error {
			select {
			case <-changed:
				_ = wait.Sleep(watching, gatherTime) // Either way the watch ends.
			case <-time.After(lifetime / 2): // Starting over renews the preview.
			case <-watching.Done():
			}
			return errStartOver
		})
		switch err := group.Wait(); {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, errOutdated):
			return nil
		case !errors.Is(err, errStartOver):
			return err
		}
	}
}

// watch never returns nil.
func (s *Sandbox) watch(ctx context.Context, worktree string, paths []string, served map[string]string) error {
	stream, err := s.files.WatchFiles(ctx, &pb.WatchFilesRequest{ProjectDirectory: worktree, Paths: paths, AllowExternalFile: true})
	for err == nil {
		var file *pb.WatchFilesResponse
		file, err = stream.Recv()
		if err == nil && file.GetContentVersion() != served[file.GetPath()] {
			return errOutdated
		}
	}
	return err
}
