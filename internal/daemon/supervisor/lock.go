package supervisor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"syscall"
	"time"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/wait"
)

const (
	lockName = "lock"
	// handoverTimeout is how long a mesh may take to stop.
	handoverTimeout = 2*stopTimeout + time.Second
	lockPoll        = 10 * time.Millisecond
)

// Running reports whether a mesh is running, or starting, on a data folder.
func Running(ctx context.Context, dir home.Dir) bool {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", dir.Socket(Name))
	return err == nil && conn.Close() == nil
}

// WaitRunningOrGone waits while a mesh exists and is not Running. Such a mesh is just starting,
// or has lost its sockets and stops by itself. It reports whether there was one.
func WaitRunningOrGone(ctx context.Context, dir home.Dir) (waited bool, err error) {
	return waitGone(ctx, dir, func(string) bool { return Running(ctx, dir) })
}

// WaitStopped returns once the last process of a mesh has exited.
func WaitStopped(ctx context.Context, dir home.Dir) error {
	stopping, _ := pidFileOf(dir).holder()
	if _, err := waitGone(ctx, dir, func(pid string) bool { return pid != stopping }); err != nil {
		return err
	}
	lock, err := waitLock(ctx, dir, func() bool { return false })
	if errors.Is(err, fs.ErrNotExist) {
		return nil // The folder is gone too.
	}
	if err != nil {
		return err
	}
	return lock.Close()
}

// waitGone waits until no supervisor holds the pid file, or only one that may stay.
func waitGone(ctx context.Context, dir home.Dir, mayStay func(pid string) bool) (waited bool, err error) {
	p := pidFileOf(dir)
	for deadline := time.Now().Add(watchInterval + handoverTimeout); ; waited = true {
		pid, held := p.holder()
		if !held || mayStay(pid) {
			return waited, nil
		}
		if !waited {
			requestCheck(pid)
		}
		if time.Now().After(deadline) {
			return true, fault.Conflict.Because(reason.Unreachable,
				"Homebase is running on %s, as process %s, but cannot be reached and has not stopped. `kill -9 %[2]s` ends it.", dir, pid)
		}
		if err := wait.Sleep(ctx, lockPoll); err != nil {
			return true, err
		}
	}
}

// lockFolder waits for a mesh that is on its way out, and refuses one that runs.
func lockFolder(ctx context.Context, dir home.Dir) (*os.File, error) {
	lock, err := waitLock(ctx, dir, func() bool { return Running(ctx, dir) })
	if err != nil {
		return nil, err
	}
	// A mesh whose lock was deleted or replaced has not kept us out.
	if _, err := waitGone(ctx, dir, func(string) bool { return false }); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	writePID(lock)
	return lock, nil
}

// waitLock takes the data folder's lock, unless that takes too long or is hopeless.
func waitLock(ctx context.Context, dir home.Dir, hopeless func() bool) (*os.File, error) {
	ctx, giveUp := context.WithTimeout(ctx, handoverTimeout)
	defer giveUp()
	lock, err := LockFile(ctx, dir.Data(lockName), func() {
		if hopeless() {
			giveUp()
		}
	})
	if err != nil && errors.Is(err, ctx.Err()) {
		pid, _ := os.ReadFile(dir.Data(lockName))
		return nil, fault.Conflict.Because(reason.AlreadyRunning,
			"Homebase is already running on %s, as process %s. `homebase open` shows it, and `homebase down` stops it.", dir, bytes.TrimSpace(pid))
	}
	return lock, err
}

// LockFile waits for a file's exclusive lock, and calls busy each time that it finds it taken.
// Closing the file unlocks it.
func LockFile(ctx context.Context, path string, busy func()) (*os.File, error) {
	lock, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	for {
		err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return lock, nil
		}
		if errors.Is(err, syscall.EWOULDBLOCK) {
			busy()
			err = wait.Sleep(ctx, lockPoll)
		}
		if err != nil {
			_ = lock.Close()
			return nil, fmt.Errorf("lock %s: %w", path, err)
		}
	}
}
