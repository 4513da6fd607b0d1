package supervisor

import (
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

// AwaitUnreachable waits for a mesh that exists and is not Running, until it is, or is gone.
// Such a mesh is just starting, or has lost its sockets and stops by itself. It reports
// whether there was one.
func AwaitUnreachable(ctx context.Context, dir home.Dir) (waited bool, err error) {
	return awaitAbsence(ctx, dir, func(string) bool { return Running(ctx, dir) })
}

// AwaitStopped returns once the last process of a mesh has exited.
func AwaitStopped(ctx context.Context, dir home.Dir) error {
	stopping, _ := presenceOf(dir).holder()
	if _, err := awaitAbsence(ctx, dir, func(pid string) bool { return pid != stopping }); err != nil {
		return err
	}
	lock, err := awaitLock(ctx, dir, func() bool { return false })
	if errors.Is(err, fs.ErrNotExist) {
		return nil // The folder is gone too.
	}
	if err != nil {
		return err
	}
	return lock.Close()
}

// awaitAbsence waits until no supervisor is present, or one that need not be waited for.
func awaitAbsence(ctx context.Context, dir home.Dir, mayStay func(pid string) bool) (waited bool, err error) {
	p := presenceOf(dir)
	for deadline := time.Now().Add(watchInterval + handoverTimeout); ; waited = true {
		pid, held := p.holder()
		if !held || mayStay(pid) {
			return waited, nil
		}
		if !waited {
			askToLook(pid)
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
	lock, err := awaitLock(ctx, dir, func() bool { return Running(ctx, dir) })
	if err != nil {
		return nil, err
	}
	// A mesh whose lock was deleted or replaced has not kept us out.
	if _, err := awaitAbsence(ctx, dir, func(string) bool { return false }); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	writePID(lock)
	return lock, nil
}

func awaitLock(ctx context.Context, dir home.Dir, hopeless func() bool) (*os.File, error) {
	lock, err := os.OpenFile(dir.Data(lockName), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, handoverTimeout)
	defer cancel()
	for {
		err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return lock, nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, errors.Join(fmt.Errorf("lock %s: %w", lock.Name(), err), lock.Close())
		}
		if hopeless() || ctx.Err() != nil {
			pid := readPID(lock)
			_ = lock.Close()
			return nil, fault.Conflict.Because(reason.AlreadyRunning,
				"Homebase is already running on %s, as process %s. `homebase open` shows it, and `homebase down` stops it.", dir, pid)
		}
		_ = wait.Sleep(ctx, lockPoll)
	}
}
