package codex

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/homebase/homebase/agentbridge/child"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/rig"
)

// realPool makes this process's environment a world's, which servers inherit.
func realPool(t *testing.T, idle time.Duration) (p *pool, profiles []string) {
	world, err := rig.NewWorld(t.Context(), "/bin/true", nil)
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, world.Close()) })
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		t.Setenv(name, "") // So that it is restored.
	}
	os.Clearenv()
	for name, value := range world.Env {
		t.Setenv(name, value)
	}

	config, err := os.ReadFile(world.CodexConfig())
	expect.NoError(t, err)
	for i := range maxServers + 1 {
		profiles = append(profiles, filepath.Join(world.Root, fmt.Sprint("profile", i)))
		expect.NoError(t, rig.WriteFile(filepath.Join(profiles[i], "config.toml"), string(config)))
	}
	launcher, err := child.NewLauncher(t.TempDir(), func() {})
	expect.NoError(t, err)
	t.Cleanup(launcher.Close)
	p = New(launcher, nil, world.Dir()).servers
	p.idleTimeout = idle
	return p, profiles
}

func serverOf(t *testing.T, p *pool, profile string) (used *server) {
	expect.NoError(t, p.use(t.Context(), &pb.AgentTarget{ProfileDirectory: profile}, func(s *server) error {
		used = s
		return s.checkAccountOnce(t.Context())
	}))
	return used
}

func alive(servers []*server) (states []bool) {
	for _, s := range servers {
		states = append(states, !s.process.Exited())
	}
	return states
}

func TestPoolEndsTheLeastRecentlyUsed(t *testing.T) {
	p, profiles := realPool(t, time.Hour)
	var servers []*server
	for _, profile := range profiles[:maxServers] {
		servers = append(servers, serverOf(t, p, profile))
	}
	expect.Equal(t, "reused", serverOf(t, p, profiles[0]) == servers[0], true)
	servers = append(servers, serverOf(t, p, profiles[maxServers]))
	expect.Eventually(t, "the oldest to exit", servers[1].process.Exited)
	expect.Equal(t, "alive", alive(servers), []bool{true, false, true, true})
}

func TestPoolGrowsOnlyWhileAllAreBusy(t *testing.T) {
	p, profiles := realPool(t, time.Hour)
	var (
		servers []*server
		working sync.WaitGroup
	)
	started, finish := make(chan *server), make(chan struct{})
	for _, profile := range profiles {
		working.Go(func() {
			_ = p.use(t.Context(), &pb.AgentTarget{ProfileDirectory: profile}, func(s *server) error {
				started <- s
				<-finish
				return nil
			})
		})
		servers = append(servers, <-started)
	}
	expect.Equal(t, "alive while busy", alive(servers), []bool{true, true, true, true})
	close(finish)
	working.Wait()
	expect.Eventually(t, "one to exit", func() bool { return slices.Contains(alive(servers), false) })
	expect.Equal(t, "alive afterwards", strings.Count(fmt.Sprint(alive(servers)), "true"), maxServers)
}

func TestPoolEndsAnIdleServer(t *testing.T) {
	p, profiles := realPool(t, 10*time.Millisecond)
	expect.Eventually(t, "the server to exit", serverOf(t, p, profiles[0]).process.Exited)
}
