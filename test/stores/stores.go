// Package stores starts real PostgreSQL and Redis servers on loopback, each with a
// scratch folder, for as long as a test lasts.
package stores

import (
	"crypto/rand"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
)

// nobody runs the servers when the tests run as root, which PostgreSQL refuses.
const nobody = 65534

// A Server is a running one.
type Server struct {
	// URL holds the password.
	URL, Password string

	t            *testing.T
	folder, port string
	arguments    func() []string
	ready        string
	stop         syscall.Signal
	process      *exec.Cmd
	ended        chan struct{}
}

// Postgres starts a server with an empty database.
func Postgres(t *testing.T) *Server {
	t.Helper()
	initdb := "initdb"
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(debian) > 0 {
		initdb = debian[len(debian)-1]
	}
	initdb = find(t, initdb)
	s := prepare(t, "ready to accept connections", syscall.SIGQUIT)
	expect.NoError(t, os.WriteFile(filepath.Join(s.folder, "password"), []byte(s.Password), 0o644))
	output, err := s.command(initdb, "-D", "data", "--no-sync", "--no-locale", "-E", "UTF8", "-U", "relay", "-A", "password", "--pwfile=password").CombinedOutput()
	if err != nil {
		t.Fatalf("initdb: %v\n%s", err, output)
	}
	s.arguments = func() []string {
		return []string{filepath.Join(filepath.Dir(initdb), "postgres"), "-D", "data", "-F", "-h", "127.0.0.1", "-p", s.port, "-k", "", "-c", "max_connections=300"}
	}
	s.startOnFreePort()
	s.URL = "postgres://relay:" + s.Password + "@127.0.0.1:" + s.port + "/postgres?sslmode=disable"
	return s
}

// Redis starts a server that saves nothing.
func Redis(t *testing.T) *Server {
	t.Helper()
	program := find(t, "redis-server")
	s := prepare(t, "Ready to accept connections", syscall.SIGKILL)
	s.arguments = func() []string {
		return []string{program, "--bind", "127.0.0.1", "--port", s.port, "--save", "", "--requirepass", s.Password}
	}
	s.startOnFreePort()
	s.URL = "redis://:" + s.Password + "@127.0.0.1:" + s.port
	return s
}

// Do runs a command on a Redis server, and returns the words of its reply.
func (s *Server) Do(command ...string) []string {
	s.t.Helper()
	client := s.command(append([]string{harness.Optional(s.t, "redis-cli"), "-h", "127.0.0.1", "-p", s.port}, command...)...)
	client.Env = append(client.Env, "REDISCLI_AUTH="+s.Password)
	output, err := client.Output()
	expect.NoError(s.t, err)
	return strings.Fields(string(output))
}

// find returns a server's program. A short run starts no server.
func find(t *testing.T, program string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("this test starts a database server")
	}
	return harness.Optional(t, program)
}

func prepare(t *testing.T, ready string, stop syscall.Signal) *Server {
	folder, err := os.MkdirTemp("", "hb") //nolint:usetesting // Another user could not reach t.TempDir.
	expect.NoError(t, err)
	s := &Server{Password: rand.Text(), t: t, folder: folder, ready: ready, stop: stop}
	t.Cleanup(func() {
		s.Stop()
		expect.NoError(t, os.RemoveAll(folder))
	})
	if os.Getuid() == 0 {
		expect.NoError(t, os.Chown(folder, nobody, nobody))
	}
	return s
}

func (s *Server) command(arguments ...string) *exec.Cmd {
	command := exec.Command(arguments[0], arguments[1:]...) //nolint:noctx // A context would kill PostgreSQL and leave its children.
	command.Dir, command.Env, command.SysProcAttr = s.folder, []string{"LC_ALL=C"}, attributes(s.stop)
	if os.Getuid() == 0 {
		command.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return command
}

// startOnFreePort tries again if another test takes the port first.
func (s *Server) startOnFreePort() {
	for range 3 {
		listener, err := new(net.ListenConfig).Listen(s.t.Context(), "tcp", "127.0.0.1:0")
		expect.NoError(s.t, err)
		_, s.port, _ = net.SplitHostPort(listener.Addr().String())
		if listener.Close(); s.start() {
			return
		}
	}
	s.t.Fatalf("the server did not start:\n%s", s.log())
}

// Start starts a stopped server at its old address.
func (s *Server) Start() {
	s.t.Helper()
	expect.Eventually(s.t, "the server to start", s.start)
}

func (s *Server) start() (ready bool) {
	log, err := os.Create(filepath.Join(s.folder, "log"))
	expect.NoError(s.t, err)
	defer log.Close()
	process, ended := s.command(s.arguments()...), make(chan struct{})
	process.Stdout, process.Stderr = log, log
	expect.NoError(s.t, process.Start())
	s.process, s.ended = process, ended
	go func() {
		defer close(ended)
		_ = process.Wait() // The log says why.
	}()
	expect.Eventually(s.t, "the server to be ready", func() bool {
		select {
		case <-ended:
			return true
		default:
			ready = strings.Contains(s.log(), s.ready)
			return ready
		}
	})
	return ready
}

func (s *Server) log() string {
	log, _ := os.ReadFile(filepath.Join(s.folder, "log")) // start has made it.
	return string(log)
}

// Stop ends the server as a crash would.
func (s *Server) Stop() {
	if s.process != nil {
		_ = s.process.Process.Signal(s.stop) // It may have ended.
		<-s.ended
	}
}
