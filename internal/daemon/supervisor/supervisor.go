// Package supervisor runs the mesh: one process for each service, started again
// whenever it dies or hangs. It owns the listeners, so callers queue rather than
// fail while a service is away.
package supervisor

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/logging"
	"github.com/homebase/homebase/internal/loopback"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/internal/signin"
	"github.com/homebase/homebase/internal/version"
)

// Name is the supervisor's own, as a process of the mesh.
const Name = "supervisor"

// DefaultAddress is where the gateway listens unless that is taken.
const DefaultAddress = "127.0.0.1:7417"

// A ServeFunc runs in a service's own process until the context ends. The port
// is nil unless the service is Public.
type ServeFunc func(ctx context.Context, dir home.Dir, socket, port net.Listener) error

// A Service is a process of the mesh.
type Service struct {
	Name  string
	Serve ServeFunc
	// Database is the name of its file in the data folder, if it has one.
	Database string
	// Check reads all of the service's databases, if it has any, whether or not it runs.
	Check func(ctx context.Context, dir home.Dir) error
	// Public services get the loopback port.
	Public bool
	// StopsFirst is for a service that needs the others in order to stop cleanly.
	StopsFirst bool
}

// A Mesh is what to run and where.
type Mesh struct {
	Dir      home.Dir
	Services []Service
	// Address is the loopback address to listen on; empty for the default.
	Address string
	// Ready is called once every service is healthy.
	Ready func(*pb.GetStatusResponse)
	// Managed and EnvironmentProblem are for its status.
	Managed            bool
	EnvironmentProblem string
}

// A supervisor implements MeshService. It needs no lock, since nothing in it changes once it serves.
type supervisor struct {
	dir      home.Dir
	about    *pb.GetStatusResponse // all but the services
	children []*child
	shutdown context.CancelFunc
	pidFile  *pidFile
	// The mesh stops once it has lost one of these.
	stored, sockets []heldFile
}

// Run runs the mesh until the context ends or it is told to shut down.
func (m Mesh) Run(ctx context.Context) (err error) {
	ctx, shutdown := context.WithCancel(ctx)
	defer shutdown()

	if err := m.Dir.Create(); err != nil {
		return err
	}
	lock, err := lockFolder(ctx, m.Dir)
	if err != nil {
		return err
	}
	defer lock.Close()
	pid := pidFileOf(m.Dir)
	pid.renew()
	defer pid.release()
	log := openLog(m.Dir)
	defer log.Close()
	logging.Start(log, Name)
	defer func() {
		if err != nil && !fault.Has(err, reason.DataRemoved) {
			slog.ErrorContext(ctx, failedMessage, "error", err)
		}
	}()
	if err := signin.Of(m.Dir).Reset(); err != nil {
		return err
	}
	port, err := loopback.Listen(m.Address, DefaultAddress)
	if err != nil {
		return err
	}
	defer port.Close()
	program, err := pinProgram(m.Dir)
	if err != nil {
		return err
	}

	s := &supervisor{dir: m.Dir, shutdown: shutdown, pidFile: pid, stored: []heldFile{hold(lock.Name())}, about: &pb.GetStatusResponse{
		Url: "http://" + port.Addr().String(), Pid: int32(os.Getpid()), Version: version.Name(), BuildId: version.BuildID(),
		Managed: m.Managed, EnvironmentProblem: m.EnvironmentProblem,
	}}
	for _, service := range m.Services {
		c, err := newChild(service, launch{m.Dir, program, lock, port, log})
		if err != nil {
			return err
		}
		defer c.close()
		s.children = append(s.children, c)
		s.sockets = append(s.sockets, hold(c.socket.Addr().String()))
	}
	// Last, so that whoever can connect here can connect to them all.
	socket, err := listenSocket(m.Dir.Socket(Name))
	if err != nil {
		return err
	}
	defer socket.Close()
	s.sockets = append(s.sockets, hold(socket.Addr().String()))

	err = s.run(ctx, socket, m.Ready)
	if m.Managed && slices.ContainsFunc(s.stored, heldFile.lost) {
		return nil // After a failure the manager would start us again, and make anew what the user has removed.
	}
	return err
}

func (s *supervisor) run(ctx context.Context, socket net.Listener, ready func(*pb.GetStatusResponse)) error {
	for _, c := range s.children {
		c.start(ctx)
	}
	defer s.stopChildren(false)
	defer s.stopChildren(true)

	starting, startCtx := errgroup.WithContext(ctx)
	for _, c := range s.children {
		starting.Go(func() error { return c.awaitFirstHealth(startCtx) })
	}
	err := starting.Wait()
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil
	}
	if err != nil {
		return err
	}
	for _, c := range s.children {
		if c.Database != "" {
			s.stored = append(s.stored, hold(s.dir.Data(c.Database)))
		}
	}
	slog.InfoContext(ctx, upMessage, "url", s.about.GetUrl(), "version", s.about.GetVersion())
	defer slog.InfoContext(ctx, "mesh is stopping")
	ready(s.status(ctx))

	server := rpc.NewServer(s.dir)
	pb.RegisterMeshServiceServer(server, s)
	serving, ctx := errgroup.WithContext(ctx)
	serving.Go(func() error { return rpc.Serve(ctx, server, socket) })
	serving.Go(func() error { return s.watchFiles(ctx) })
	return serving.Wait()
}

func (s *supervisor) stopChildren(first bool) {
	var stopping sync.WaitGroup
	for _, c := range s.children {
		if c.StopsFirst == first {
			stopping.Go(c.stop)
		}
	}
	stopping.Wait()
}

func (s *supervisor) status(ctx context.Context) *pb.GetStatusResponse {
	status := proto.CloneOf(s.about)
	status.Services = make([]*pb.ServiceStatus, len(s.children))
	var probing sync.WaitGroup
	for i, c := range s.children {
		probing.Go(func() { status.Services[i] = c.status(ctx) })
	}
	probing.Wait()
	return status
}

func (s *supervisor) GetStatus(ctx context.Context, request *pb.GetStatusRequest) (*pb.GetStatusResponse, error) {
	if request.GetBrief() {
		return s.about, nil
	}
	return s.status(ctx), nil
}

func (s *supervisor) Shutdown(context.Context, *pb.ShutdownRequest) (*pb.ShutdownResponse, error) {
	s.shutdown()
	return new(pb.ShutdownResponse), nil
}
