// Package daemon starts, stops and restarts a data folder's mesh, in the background or as
// the system's service. It prints nothing: it returns results, and reports what it waits for.
package daemon

import (
	"context"
	"os"
	"strings"
	"sync"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/daemon/service"
	"github.com/homebase/homebase/internal/daemon/supervisor"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/rpc"
)

// A Daemon controls the mesh of a data folder, which may not be running. It holds no state,
// since other processes control the same mesh. They take turns by a lock file.
type Daemon struct {
	Dir home.Dir
	// Program is the path of the homebase to start.
	Program string
	// Command is how the user types that program, for the advice in errors.
	Command string
	// Report is told of progress, on the calling goroutine.
	Report func(Event)
}

// An Event is a step of a start or a stop that the user may want to know of.
type Event struct {
	Kind    EventKind
	Session *pb.Session // for the three kinds of work
	Project *pb.Project // for ProjectUnreadable
}

// An EventKind says what an Event is.
type EventKind int

const (
	// WaitingForLock means that another process is starting or stopping the mesh.
	WaitingForLock EventKind = iota + 1
	// WaitingForAnswer means that a session has an open request. Like the next two, it is
	// reported again whenever that session changes.
	WaitingForAnswer
	// WaitingForTurn means that a session has a turn, or a message that is about to begin one.
	WaitingForTurn
	// WaitingForBackground means that a session has only background work.
	WaitingForBackground
	// Stopping means that the wait is over. The call then ignores its context, and the
	// caller must not exit before it returns, or there might be no mesh at all.
	Stopping
	// ProjectUnreadable means that the restarted mesh cannot open a project's folder.
	ProjectUnreadable
)

// Running reports whether the mesh is running, or starting.
func (d Daemon) Running(ctx context.Context) bool { return supervisor.Running(ctx, d.Dir) }

// Connect returns a client of the mesh, if that is running. The caller closes it.
func (d Daemon) Connect(ctx context.Context) (*client.Client, error) {
	if err := d.Dir.CheckSockets(); err != nil {
		return nil, err
	}
	if !d.Running(ctx) {
		return nil, d.NotRunning()
	}
	return client.Local(d.Dir), nil
}

// NotRunning returns the error of whatever needs the mesh and finds none.
func (d Daemon) NotRunning() error {
	return fault.Unavailable.Because(reason.NotRunning, "Homebase is not running. Start it with %s.", d.hint("up --detach"))
}

// Status returns the mesh's status without its services. It waits for a mesh that is
// starting, but not for one that has gone.
func (d Daemon) Status(ctx context.Context) (*pb.GetStatusResponse, error) {
	conn, err := rpc.DialProcess(d.Dir, supervisor.Name)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	return pb.NewMeshServiceClient(conn).GetStatus(ctx, &pb.GetStatusRequest{Brief: true})
}

// Address returns the host and port on which the mesh listens, or "" if it is not running.
func (d Daemon) Address(ctx context.Context) string {
	status, _ := d.Status(ctx)
	return strings.TrimPrefix(status.GetUrl(), "http://")
}

// Start starts the mesh in the background, as the service if that is installed, and returns
// when it is ready. An empty address is the default. Beside a mesh that runs, it fails
// with reason.AlreadyRunning.
func (d Daemon) Start(ctx context.Context, address string) error {
	lock, err := d.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	return d.startLocked(ctx, address)
}

// lock keeps other processes from starting a mesh, above all between a restart's stop and
// its start. Closing the file unlocks it.
func (d Daemon) lock(ctx context.Context) (*os.File, error) {
	unit := service.Of(d.Dir)
	if os.Getenv(readingVariable) != "" && unit.Installed() && !d.Running(ctx) && unit.Active(ctx) {
		// It waits for the start-up file that runs us, and so does whoever has the lock.
		return nil, fault.Conflict.New("The service is starting Homebase.")
	}
	if err := d.Dir.Create(); err != nil {
		return nil, err
	}
	return supervisor.LockFile(ctx, d.Dir.Run("lifecycle.lock"), sync.OnceFunc(func() { d.Report(Event{Kind: WaitingForLock}) }))
}

func (d Daemon) startLocked(ctx context.Context, address string) error {
	// Or the manager would take a mesh that is on its way out for the one to start.
	if _, err := supervisor.WaitRunningOrGone(ctx, d.Dir); err != nil {
		return err
	}
	if service.Of(d.Dir).Installed() && !d.Running(ctx) {
		return d.startService(ctx, address)
	}
	return d.detach(ctx, address)
}

// Stop returns once the last process has exited and no manager will start another. It waits
// for no turn, and reports whether there was a mesh.
func (d Daemon) Stop(ctx context.Context) (stopped bool, err error) {
	if err := d.Dir.CheckSockets(); err != nil {
		return false, err
	}
	waited, err := supervisor.WaitRunningOrGone(ctx, d.Dir)
	if err != nil {
		return false, err
	}
	running := d.Running(ctx)
	if running {
		c := client.Local(d.Dir)
		defer c.Close()
		_, err := c.Shutdown(ctx, new(pb.ShutdownRequest))
		if err != nil && !fault.Is(err, fault.Unavailable) {
			return false, err
		}
		if err := supervisor.WaitStopped(ctx, d.Dir); err != nil {
			return false, err
		}
	}
	if unit := service.Of(d.Dir); unit.Installed() {
		// The manager restarts no mesh that has stopped cleanly, so one that is out of reach
		// is no failure.
		_ = unit.Stop(ctx)
	}
	return waited || running, nil
}

func (d Daemon) hint(args string) string { return "`" + d.Command + " " + args + "`" }
