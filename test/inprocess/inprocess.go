// Package inprocess runs the six services inside a test's own process, on real sockets
// and databases, with a fake agent. There is no supervisor and no command line.
package inprocess

import (
	"context"
	"errors"
	"log"
	"log/slog"
	"net"
	"os"
	"sync"
	"testing"

	"github.com/homebase/homebase/agentbridge"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/gateway"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/loopback"
	"github.com/homebase/homebase/internal/signin"
	"github.com/homebase/homebase/preview"
	"github.com/homebase/homebase/relay"
	"github.com/homebase/homebase/services/artifacts"
	"github.com/homebase/homebase/services/files"
	"github.com/homebase/homebase/services/outbox"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/fake"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/rig"
)

// isolated is set once the process has nothing left of the user's environment.
var isolated bool

// Main is TestMain for a package that starts such a mesh. The services read the
// process's environment, so all meshes share one scratch home, which is not Mesh.Home.
func Main(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == preview.WorkerCommand {
		if err := preview.Work(); err != nil {
			log.Fatal(err)
		}
		return
	}
	root, err := os.MkdirTemp("", "hb")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(root)
	env, err := rig.NewEnvironment(root)
	if err != nil {
		panic(err)
	}
	env["CI"] = os.Getenv("CI")
	os.Clearenv()
	for name, value := range env {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	isolated = true
	slog.SetLogLoggerLevel(slog.LevelError)
	m.Run()
}

// A Mesh is the services of one data folder.
type Mesh struct {
	*harness.Client
	// Agent stands in for both agents, with the capabilities of each.
	Agent *fake.Adapter

	t        *testing.T
	port     *net.TCPListener
	services map[string]*service
}

type service struct {
	serve func(context.Context, home.Dir, net.Listener) error
	// socket stays open while the service is stopped, so that callers wait.
	socket *net.UnixListener
	// stop returns once the service has. It may be called again.
	stop func()
}

// Start returns a running mesh with the project added, and makes the test parallel.
func Start(t *testing.T) *Mesh {
	t.Helper()
	if !isolated {
		t.Fatal("TestMain must call inprocess.Main")
	}
	t.Parallel()
	world, err := rig.NewBareWorld(t.Context(), nil)
	expect.NoError(t, err)
	m := &Mesh{Client: harness.NewClient(t, world), Agent: fake.New(world), t: t}
	expect.NoError(t, m.Dir().Create())
	expect.NoError(t, signin.Of(m.Dir()).Reset())
	m.port, err = loopback.Listen("127.0.0.1:0", "")
	expect.NoError(t, err)
	t.Cleanup(func() { _ = m.port.Close() })

	m.services = map[string]*service{
		"outbox":      {serve: outbox.Serve},
		"agentbridge": {serve: m.serveBridge},
		"artifacts":   {serve: artifacts.Serve},
		"files":       {serve: files.Serve},
		"preview":     {serve: preview.Serve},
		"gateway":     {serve: m.serveGateway},
	}
	for name, s := range m.services {
		s.socket, err = net.ListenUnix("unix", &net.UnixAddr{Name: m.Dir().Socket(name)})
		expect.NoError(t, err)
		t.Cleanup(func() { _ = s.socket.Close() })
	}
	for _, s := range m.services {
		m.start(s)
	}
	t.Cleanup(m.close)

	m.Connect()
	_, err = m.AddProject(m.Ctx, &pb.AddProjectRequest{Directory: m.Project})
	expect.NoError(t, err)
	return m
}

// Gateway returns the gateway, with the user's token.
func (m *Mesh) Gateway() *harness.Gateway {
	m.t.Helper()
	token, err := m.Dir().Token()
	expect.NoError(m.t, err)
	return m.GatewayAt("http://"+m.port.Addr().String(), token)
}

// Stop stops a service until start is called.
func (m *Mesh) Stop(name string) (start func()) {
	s := m.services[name]
	s.stop()
	return func() { m.start(s) }
}

// Restart stops a service in good order and starts it again. Only test/harness can kill one.
func (m *Mesh) Restart(name string) { m.Stop(name)() }

func (m *Mesh) start(s *service) {
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	s.stop = func() {
		cancel()
		<-stopped
	}
	go func() {
		defer close(stopped)
		err := withCopy(s.socket, func(socket net.Listener) error { return s.serve(ctx, m.Dir(), socket) })
		if err != nil && ctx.Err() == nil {
			m.t.Errorf("the service on %s failed: %v", s.socket.Addr(), err)
		}
	}()
}

// close stops agentbridge first, since it needs the others in order to end its runs.
func (m *Mesh) close() {
	m.Stop("agentbridge")
	var stopping sync.WaitGroup
	for _, s := range m.services {
		stopping.Go(s.stop)
	}
	stopping.Wait()
}

func (m *Mesh) serveBridge(ctx context.Context, dir home.Dir, socket net.Listener) error {
	defer m.Agent.EndSessions()
	return agentbridge.ServeAdapters(ctx, dir, socket, func(agentbridge.Env) agentbridge.Adapters {
		return agentbridge.Adapters{pb.Agent_AGENT_CODEX: m.Agent, pb.Agent_AGENT_CLAUDE: fake.ModeSwitcher{Adapter: m.Agent}}
	})
}

func (m *Mesh) serveGateway(ctx context.Context, dir home.Dir, socket net.Listener) error {
	return withCopy(m.port, func(port net.Listener) error { return gateway.Serve(ctx, dir, socket, port, relay.Embedded) })
}

// withCopy passes serve a copy of a listener, which it may close.
func withCopy(listener interface{ File() (*os.File, error) }, serve func(net.Listener) error) error {
	file, err := listener.File()
	if err != nil {
		return err
	}
	copied, err := net.FileListener(file)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	defer copied.Close()
	return serve(copied)
}
