package supervisor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/wait"
)

const (
	// handoverTimeout is how long a mesh may take to stop.
	handoverTimeout = 2*stopTimeout + time.Second
	lockPoll        = 10 * time.Millisecond
)

// Running reports whether a mesh is running, or starting, on a data folder.
func Running(ctx context.Context, dir home.Dir) bool {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", dir.Socket(Name))
	return err == nil && conn.Close() == nil
}

// AwaitStopped returns once the last process of a mesh has exited.
func AwaitStopped(ctx context.Context, dir home.Dir) error {
	lock, err := awaitLock(ctx, dir, func() bool { return false })
	if err != nil {
		return err
	}
	return lock.Close()
}

// lockFolder waits for a mesh that is on its way out, and refuses one that runs.
func lockFolder(ctx context.Context, dir home.Dir) (*os.File, error) {
	lock, err := awaitLock(ctx, dir, func() bool { return Running(ctx, dir) })
	if err != nil {
		return nil, err
	}
	// Only for the next one's error message, so a full disk may fail it.
	_, _ = lock.WriteAt(fmt.Appendf(nil, "%-10d\n", os.Getpid()), 0)
	return lock, nil
}

func awaitLock(ctx context.Context, dir home.Dir, hopeless func() bool) (*os.File, error) {
	lock, err := os.OpenFile(dir.Data("lock"), os.O_RDWR|os.O_CREATE, 0o600)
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
			pid, _ := io.ReadAll(lock)
			_ = lock.Close()
			return nil, fault.Conflict.Because("ALREADY_RUNNING",
				"Homebase is already running on %s, as process %s. `homebase open` shows it, and `homebase down` stops it.", dir, strings.TrimSpace(string(pid)))
		}
		_ = wait.Sleep(ctx, lockPoll)
	}
}
