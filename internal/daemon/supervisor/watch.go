package supervisor

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"syscall"
	"time"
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

func hold(paths ...string) (files []heldFile) {
	for _, path := range paths {
		info, _ := os.Stat(path)
		files = append(files, heldFile{path, info})
	}
	return files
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

// firstLost returns "" if all the files are in place.
func firstLost(files []heldFile) string {
	if i := slices.IndexFunc(files, heldFile.lost); i >= 0 {
		return files[i].path
	}
	return ""
}

// waitForLoss returns the path of a file that is lost, or "" when the context ends.
// Meanwhile it keeps the pid file in place.
func waitForLoss(ctx context.Context, files []heldFile, p *pidFile) string {
	asked := make(chan os.Signal, 1)
	signal.Notify(asked, checkSignal)
	defer signal.Stop(asked)
	for {
		if path := firstLost(files); path != "" {
			return path
		}
		p.renew()
		select {
		case <-time.After(untilNextRound()):
		case <-asked:
		case <-ctx.Done():
			return ""
		}
	}
}

// requestCheck spares whoever waits for a supervisor the time until its next check.
func requestCheck(supervisor string) {
	if pid, err := strconv.Atoi(supervisor); err == nil && pid > 0 {
		_ = syscall.Kill(pid, checkSignal)
	}
}
