// Package site is what the crash suite's traffic and faults share: one mesh with crash
// points, its relay, and one way to wait.
package site

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/internal/wait"
	"github.com/homebase/homebase/test/rig"
	"github.com/homebase/homebase/test/soak/record"
)

// Patience only bounds how long it takes to call something a hang.
const Patience = 3 * time.Minute

// A Site is a running mesh that is linked to a relay.
type Site struct {
	*rig.World
	// Clients use the Unix sockets.
	api.Clients
	Relay *rig.Relay
	Token string

	mesh   *rpc.Mesh
	agents map[string]string // the real programs, by name
	// anyError is set while calls may fail in ways that have no name.
	anyError atomic.Bool

	mu    sync.Mutex
	url   string
	links context.Context
	cut   context.CancelFunc
	hangs []string
}

// Build builds Homebase with crash points, and with the race detector if this program has it.
func Build(ctx context.Context, folder string) (binary string, err error) {
	return rig.BuildHomebase(ctx, folder, "-tags=grpcnotrace,crashpoints")
}

// Start returns a site. Call Close.
func Start(ctx context.Context, binary string) (*Site, error) {
	world, err := rig.NewWorld(ctx, binary, nil)
	if err != nil {
		return nil, err
	}
	s := &Site{World: world, mesh: rpc.NewMesh(world.Dir())}
	s.Clients = api.NewClients(s.mesh)
	s.links, s.cut = context.WithCancel(context.Background())
	s.Env[crashpoint.Variable] = filepath.Join(s.Root, "traps")
	if err := s.start(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Site) start(ctx context.Context) (err error) {
	if err := errors.Join(os.Mkdir(s.Env[crashpoint.Variable], 0o700), rig.WriteFile(filepath.Join(s.Project, "work"), record.Program), s.addLaunchers()); err != nil {
		return err
	}
	if err := s.Up(ctx); err != nil {
		return err
	}
	if s.Token, err = s.Dir().Token(); err != nil {
		return err
	}
	if _, err := s.AddProject(ctx, &pb.AddProjectRequest{Directory: s.Project}); err != nil {
		return err
	}
	if err := s.addRepository(ctx); err != nil {
		return err
	}
	if s.Relay, err = s.StartRelay(ctx); err != nil {
		return err
	}
	s.Relay.Record()
	token, err := s.Relay.AddAccount(ctx, "first")
	if err != nil {
		return err
	}
	return s.Link(ctx, s.Relay.URL, token)
}

// Stop kills every process of the site, and leaves its files as they are.
func (s *Site) Stop() {
	if s.Relay != nil {
		s.Relay.Close()
	}
	s.Await(context.Background(), "the site to empty", func() bool {
		left := s.Processes()
		for _, process := range left {
			_ = syscall.Kill(process.PID, syscall.SIGKILL)
		}
		return len(left) == 0
	})
}

// Close stops the site and removes it.
func (s *Site) Close() error {
	s.Stop()
	return errors.Join(s.mesh.Close(), s.World.Close())
}

// Up starts the mesh, which a file's mode binds even if we are root.
func (s *Site) Up(ctx context.Context) error {
	started := make(chan error)
	go func() {
		// Capabilities belong to a thread, and a thread that stays locked ends with its goroutine.
		runtime.LockOSThread()
		_ = unix.Prctl(unix.PR_CAPBSET_DROP, unix.CAP_DAC_OVERRIDE, 0, 0, 0) // Only root has it to drop.
		status, err := s.World.Up(ctx)
		s.locked(func() { s.url = status.GetUrl() })
		started <- err
	}()
	return <-started
}

// ExpectAnyError makes every failure of a call a fair one, until end is called.
func (s *Site) ExpectAnyError() (end func()) {
	s.anyError.Store(true)
	return func() { s.anyError.Store(false) }
}

// ExpectsAnyError reports whether that is so.
func (s *Site) ExpectsAnyError() bool { return s.anyError.Load() }

// Restart calls stop, waits for every process to exit, and starts the mesh again.
func (s *Site) Restart(ctx context.Context, stop func() error) error {
	s.locked(func() { s.url = "" }) // The port will be free for anyone.
	if err := stop(); err != nil {
		return err
	}
	if !s.Await(ctx, "every process to exit with the mesh", func() bool { return len(s.Processes()) == 0 }) {
		return fmt.Errorf("still running: %v", s.Processes())
	}
	return s.Up(ctx)
}

// Gateway returns the gateway's URL, which is empty while the mesh is down, and a
// context that ends when the links to it are cut.
func (s *Site) Gateway() (url string, links context.Context) {
	s.locked(func() { url, links = s.url, s.links })
	return url, links
}

// CutGateway drops the links that are open.
func (s *Site) CutGateway() {
	s.locked(func() {
		s.cut()
		s.links, s.cut = context.WithCancel(context.Background())
	})
}

// Await reports whether a condition comes to hold. If not, it notes a hang.
func (s *Site) Await(ctx context.Context, what string, condition func() bool) bool {
	for start := time.Now(); !condition(); {
		if wait.Sleep(ctx, min(20*time.Millisecond+time.Since(start)/8, 200*time.Millisecond)) != nil {
			return false
		}
		if time.Since(start) > Patience {
			s.locked(func() { s.hangs = append(s.hangs, start.Format(time.StampMilli)+": "+what) })
			return false
		}
	}
	return true
}

// Hangs returns what has been awaited in vain.
func (s *Site) Hangs() (hangs []string) {
	s.locked(func() { hangs = slices.Clone(s.hangs) })
	return hangs
}

func (s *Site) locked(work func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	work()
}
