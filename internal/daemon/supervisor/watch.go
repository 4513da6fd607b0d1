package supervisor

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
)

const (
	// watchInterval is the longest time between two checks. It polls, since no notification
	// comes when a folder further up moves, and no receipt depends on it.
	watchInterval = probeInterval * 3 / 2
	// checkSignal asks for a check at once. It would do no harm to any other process.
	checkSignal = syscall.SIGWINCH
)

// A heldFile is one that the mesh keeps open. It would go on using such a file after its
// path has stopped leading there, unseen by any other process.
type heldFile struct {
	path string
	info fs.FileInfo // nil if it was gone from the start
}

func hold(path string) heldFile {
	info, _ := os.Stat(path)
	return heldFile{path, info}
}

// lost reports whether the file was deleted, moved or replaced. A path that merely cannot
// be read is no proof of that.
func (f heldFile) lost() bool {
	now, err := os.Stat(f.path)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
	}
	return !os.SameFile(f.info, now)
}

// watchFiles fails once the mesh can store nothing that lasts, or cannot be reached.
// Meanwhile it keeps the pid file in place.
func (s *supervisor) watchFiles(ctx context.Context) error {
	asked := make(chan os.Signal, 1)
	signal.Notify(asked, checkSignal)
	defer signal.Stop(asked)
	files := slices.Concat(s.stored, s.sockets)
	for {
		if i := slices.IndexFunc(files, heldFile.lost); i >= 0 {
			slog.ErrorContext(ctx, "a file of the mesh was deleted, moved or replaced", "path", files[i].path)
			return fault.Internal.Because(reason.DataRemoved, "Homebase has stopped, with every agent, because %s was deleted, moved or replaced.", files[i].path)
		}
		s.pidFile.renew()
		select {
		case <-time.After(untilNextRound()):
		case <-asked:
		case <-ctx.Done():
			return nil
		}
	}
}

// requestCheck spares whoever waits for a supervisor the time until its next check.
func requestCheck(supervisor string) {
	if pid, err := strconv.Atoi(supervisor); err == nil && pid > 0 {
		_ = syscall.Kill(pid, checkSignal)
	}
}
