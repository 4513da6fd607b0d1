package mesh

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"syscall"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/loginshell"
	"github.com/homebase/homebase/cli/service"
	"github.com/homebase/homebase/cli/supervisor"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/wait"
)

const (
	// addressFile tells the service where to listen, for one start.
	addressFile   = "address"
	lifecycleLock = "lifecycle.lock"
	servicePoll   = 50 * time.Millisecond
)

// Running implements [cli.Mesh].
func (a *App) Running(ctx context.Context) bool { return supervisor.Running(ctx, a.Dir) }

// Start implements [cli.Mesh].
func (a *App) Start(ctx context.Context) error {
	err := a.startMesh(ctx, "")
	if err == nil {
		a.Progress().Line(view.Dim, "Started Homebase in the background. %s stops it.", a.Hint("down"))
	} else if fault.Has(err, reason.AlreadyRunning) {
		return nil // Another command was quicker.
	}
	return err
}

// startMesh starts the mesh in the background, as the service if that is installed.
// Beside a mesh that runs, it gives the supervisor's own refusal.
func (a *App) startMesh(ctx context.Context, address string) error {
	unlock, err := a.lockLifecycle(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return a.startLocked(ctx, address)
}

// lockLifecycle keeps other commands from starting a mesh, above all between a restart's
// stop and its start.
func (a *App) lockLifecycle(ctx context.Context) (unlock func(), _ error) {
	unit := service.Of(a.Dir)
	if os.Getenv(loginshell.Variable) != "" && unit.Installed() && !supervisor.Running(ctx, a.Dir) && unit.Active(ctx) {
		// It waits for the start-up file that runs us, and so does whoever has the lock.
		return nil, fault.Conflict.New("The service is starting Homebase.")
	}
	if err := a.Dir.Create(); err != nil {
		return nil, err
	}
	lock, err := os.OpenFile(a.Dir.Run(lifecycleLock), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	explain := sync.OnceFunc(func() {
		a.Progress().Line(view.Dim, "Waiting for another command that is starting or stopping Homebase.")
	})
	for err == nil {
		if err = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
			return func() { _ = lock.Close() }, nil
		} else if errors.Is(err, syscall.EWOULDBLOCK) {
			explain()
			err = wait.Sleep(ctx, client.PollInterval)
		}
	}
	_ = lock.Close()
	return nil, err
}

func (a *App) startLocked(ctx context.Context, address string) error {
	// Or the manager would take a mesh that is on its way out for the one to start.
	if _, err := supervisor.AwaitUnreachable(ctx, a.Dir); err != nil {
		return err
	}
	if unit := service.Of(a.Dir); unit.Installed() && !supervisor.Running(ctx, a.Dir) {
		return a.startService(ctx, unit, address)
	}
	return supervisor.Detach(ctx, "up", "--json", "--no-open", "--listen="+address)
}

func (a *App) startService(ctx context.Context, unit service.Service, address string) error {
	if address != "" {
		if err := os.WriteFile(a.Dir.Run(addressFile), []byte(address), 0o600); err != nil {
			return err
		}
		defer os.Remove(a.Dir.Run(addressFile))
	}
	began := time.Now()
	if err := unit.Start(ctx); err != nil {
		return cli.WithAdvice(err, "After "+a.Hint("service uninstall")+", Homebase starts without the service manager.")
	}
	for err := ctx.Err(); err == nil; err = wait.Sleep(ctx, servicePoll) {
		if _, err := a.describeMesh(ctx); err == nil {
			return nil
		}
		if !unit.Active(ctx) && ctx.Err() == nil {
			_ = unit.Stop(ctx) // Trying again would only hide the cause.
			return fault.RunFailed.Because(reason.ServiceFailed, "The service did not start: %s",
				cmp.Or(a.startFailure(began), "it logged no reason. If Homebase has moved, repeat "+a.Hint("service install")+"."))
		}
	}
	return ctx.Err()
}

// stopMesh returns once the last process has exited and no manager will start another.
func (a *App) stopMesh(ctx context.Context) error {
	if _, err := supervisor.AwaitUnreachable(ctx, a.Dir); err != nil {
		return err
	}
	if supervisor.Running(ctx, a.Dir) {
		err := a.withMesh(ctx, func(c *client.Client) error {
			_, err := c.Shutdown(ctx, new(pb.ShutdownRequest))
			return err
		})
		if err != nil && !fault.Is(err, fault.Unavailable) {
			return err
		}
		if err := supervisor.AwaitStopped(ctx, a.Dir); err != nil {
			return err
		}
	}
	if unit := service.Of(a.Dir); unit.Installed() {
		// The manager restarts no mesh that has stopped cleanly, so one that is out of reach
		// is no failure.
		_ = unit.Stop(ctx)
	}
	return nil
}
