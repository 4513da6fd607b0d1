package supervisor

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health/grpc_health_v1"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/rpc"
)

const (
	stopTimeout   = 8 * time.Second
	statusTimeout = time.Second
	// firstStartTimeout leaves time to check, back up and migrate a large database.
	firstStartTimeout = 10 * time.Minute
)

// launch is what every child is started with.
type launch struct {
	dir     home.Dir
	program string
	lock    *os.File
	port    *net.TCPListener
	log     io.Writer
}

// A child is a service, through all the processes that it has. Between start and stop, one
// goroutine runs them one after another, and others read only pid and restarts.
type child struct {
	Service
	launch
	socket *net.UnixListener
	conn   *grpc.ClientConn

	cancel    context.CancelFunc
	stopped   chan struct{} // closed once the last process has exited
	firstExit chan error    // gets why the first process ended
	pid       atomic.Int32  // zero between processes
	restarts  atomic.Int32
}

func newChild(service Service, l launch) (*child, error) {
	socket, err := listenSocket(l.dir.Socket(service.Name))
	if err != nil {
		return nil, err
	}
	conn, err := rpc.Dial(l.dir.Socket(service.Name))
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return &child{Service: service, launch: l, socket: socket, conn: conn, stopped: make(chan struct{}), firstExit: make(chan error, 1)}, nil
}

// listenSocket needs the folder's lock held, which is what makes any socket that
// is already there a stale one.
func listenSocket(path string) (*net.UnixListener, error) {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("remove a stale socket: %w", err)
	}
	return net.ListenUnix("unix", &net.UnixAddr{Name: path})
}

func (c *child) close() {
	_ = c.conn.Close()
	_ = c.socket.Close()
}

// start keeps the service running until stop is called.
func (c *child) start(ctx context.Context) {
	ctx, c.cancel = context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer close(c.stopped)
		keepRunning(ctx, func() {
			err := c.runOnce(ctx)
			if ctx.Err() != nil {
				return
			}
			slog.ErrorContext(ctx, "service exited", "service", c.Name, "error", err)
			if c.restarts.Add(1) == 1 {
				c.firstExit <- err
			}
		})
	}()
}

func (c *child) stop() {
	c.cancel()
	<-c.stopped
}

// runOnce runs one process and returns why it ended.
func (c *child) runOnce(ctx context.Context) error {
	command := exec.CommandContext(ctx, c.program, Command, c.Name)
	command.Args[0] = "homebase"
	command.Env = append(os.Environ(), home.Variable+"="+string(c.dir))
	// Its own group, so that Ctrl-C reaches us alone and we choose the order.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = stopTimeout

	release, err := c.passFiles(command)
	if err != nil {
		return err
	}
	stderr, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	release()
	if err != nil {
		return fmt.Errorf("start its process: %w", err)
	}
	c.pid.Store(int32(command.Process.Pid))
	defer c.pid.Store(0)

	watching, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	go func() {
		if c.restarts.Load() == 0 {
			starting, cancel := context.WithTimeout(watching, firstStartTimeout)
			_ = c.probe(starting)
			cancel()
		}
		if awaitHang(watching, c.probe) {
			slog.ErrorContext(ctx, "service hangs", "service", c.Name)
			_ = command.Process.Kill()
		}
	}()

	lastError := c.copyLog(stderr)
	_ = command.Wait()
	return errors.New(cmp.Or(lastError, command.ProcessState.String()))
}

// copyLog forwards a process's log, and returns the error that it died of.
func (c *child) copyLog(stderr io.Reader) (fatal string) {
	for lines := bufio.NewReader(stderr); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return fatal
		}
		var record struct{ Msg, Error string }
		if json.Unmarshal(line, &record) != nil {
			slog.Error("service wrote", "service", c.Name, "line", string(line[:len(line)-1])) // A panic, say.
			continue
		}
		if record.Msg == fatalMessage {
			fatal = record.Error
		}
		_, _ = c.log.Write(line) // A full disk must not stop the service.
	}
}

func (c *child) probe(ctx context.Context) error {
	_, err := grpc_health_v1.NewHealthClient(c.conn).Check(ctx, new(grpc_health_v1.HealthCheckRequest), grpc.WaitForReady(true))
	return err
}

// awaitFirstHealth fails if the service cannot start at all, which restarting
// would only hide.
func (c *child) awaitFirstHealth(ctx context.Context) error {
	probed := make(chan error, 1)
	go func() { probed <- c.probe(ctx) }()
	var err error
	select {
	case err = <-probed:
	case err = <-c.firstExit:
	}
	if err != nil {
		return fmt.Errorf("%s did not start: %w", c.Name, err)
	}
	return nil
}

func (c *child) status(ctx context.Context) *pb.ServiceStatus {
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	healthy := c.probe(ctx) == nil
	return &pb.ServiceStatus{Name: c.Name, Socket: c.dir.Socket(c.Name), Healthy: healthy, Pid: c.pid.Load(), Restarts: c.restarts.Load()}
}
