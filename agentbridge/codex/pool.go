package codex

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/homebase/homebase/agentbridge/child"
	"github.com/homebase/homebase/agentbridge/payer"
	"github.com/homebase/homebase/agentbridge/registry"
	"github.com/homebase/homebase/agentbridge/tools"
	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/wait"
)

const (
	// maxServers may be exceeded only while all are busy.
	maxServers = 3
	// stuckPoll is how often a server with a stuck thread is checked for other work.
	stuckPoll = 250 * time.Millisecond
)

// A pool keeps one app-server for each profile in use, and one for each worktree whose
// project names a wrapper. A server is in members from its start, and in leaving from when
// it is retired until it has exited. It is retired once idle for idleTimeout, or sooner if
// it is idle and the pool is full or its sign-in has changed.
type pool struct {
	launcher    *child.Launcher
	tools       *tools.Server
	dir         home.Dir
	idleTimeout time.Duration
	payers      payer.Chooser

	mu      sync.Mutex // also guards the members' own fields
	members map[string]*member
	leaving []*member
}

type member struct {
	*server
	key      string
	profile  string
	signIn   string // the stamp at its start
	users    int
	lastUsed time.Time
	expiry   *time.Timer
}

// use runs work with a target's server, which stays alive meanwhile.
func (p *pool) use(ctx context.Context, target *pb.AgentTarget, work func(*server) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	m, err := p.acquire(ctx, target)
	if err != nil {
		return err
	}
	err = work(m.server)

	p.mu.Lock()
	defer p.mu.Unlock()
	m.users--
	m.lastUsed = time.Now()
	p.scheduleExpiry(m)
	// A server reads its sign-in once, so the next attempt needs a new one.
	if errors.Is(err, errSignedOut) && m.idle() {
		p.retire(m)
	}
	p.shrinkTo(maxServers)
	return err
}

func (p *pool) acquire(ctx context.Context, target *pb.AgentTarget) (*member, error) {
	if len(target.GetWorkspace().GetWrapper()) == 0 {
		// A server that all share must not start in a project, whose settings would
		// then apply to every thread.
		target = &pb.AgentTarget{ProfileDirectory: target.GetProfileDirectory(), PreferEnvironment: target.GetPreferEnvironment()}
	}
	// A change of payer changes the wrapper, and so leads to another server.
	target, err := p.payers.Target(ctx, target)
	if err != nil {
		return nil, err
	}
	for {
		m, predecessor, err := p.tryAcquire(target)
		if predecessor == nil {
			return m, err
		}
		if err := wait.For(ctx, predecessor.closed); err != nil {
			return nil, err
		}
	}
}

// tryAcquire starts no server while another of the profile's is exiting. That one may
// hold a thread's lock, or be about to save a new token.
func (p *pool) tryAcquire(target *pb.AgentTarget) (m, predecessor *member, err error) {
	profile, workspace := target.GetProfileDirectory(), target.GetWorkspace()
	// A server reads its sign-in once, so none from before a login takes new work.
	stamp := p.payers.Stamp(target)
	key := fmt.Sprintf("%q %q %q %s", profile, api.WorkingDirectory(workspace), workspace.GetWrapper(), payer.Stamp(loginLog(target)))

	p.mu.Lock()
	defer p.mu.Unlock()
	for _, m := range p.members {
		outdated := m.profile == profile && m.signIn != stamp && m.idle()
		if outdated || m.process.Exited() || m.process.Dismissed() {
			p.retire(m)
		}
	}
	if p.members[key] == nil {
		p.shrinkTo(maxServers - 1)
	}
	p.leaving = slices.DeleteFunc(p.leaving, func(m *member) bool { return m.process.Exited() })
	if i := slices.IndexFunc(p.leaving, func(m *member) bool { return m.profile == profile }); i >= 0 {
		return nil, p.leaving[i], nil
	}
	if p.members[key] == nil {
		s, err := p.start(target)
		if err != nil {
			return nil, nil, err
		}
		started := &member{server: s, key: key, profile: profile, signIn: stamp}
		started.expiry = time.AfterFunc(p.idleTimeout, func() { p.expire(started) })
		p.members[key] = started
	}
	p.members[key].users++
	return p.members[key], nil, nil
}

func (p *pool) start(target *pb.AgentTarget) (*server, error) {
	process, err := p.launcher.Start(program, target, nil, "app-server", "--listen", "stdio://")
	if err != nil {
		return nil, err
	}
	s := newServer(process, p.tools, p.dir)
	s.configFile = filepath.Join(registry.Codex.ConfigFolder(target), "config.toml")
	if !slices.Contains(target.GetWorkspace().GetWrapper(), unsetScript) {
		s.credentialVariable = payer.Variable(registry.Codex)
	}
	go s.read()
	go s.handshake()
	return s, nil
}

func (p *pool) all() (servers []*server) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, m := range p.members {
		servers = append(servers, m.server)
	}
	return servers
}

func (p *pool) expire(m *member) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if m.idle() {
		p.retire(m)
	} else {
		p.scheduleExpiry(m)
	}
}

// The methods below need p.mu held.

func (m *member) idle() bool { return m.users == 0 && !m.busy() }

func (p *pool) shrinkTo(size int) {
	oldestFirst := slices.SortedFunc(maps.Values(p.members), func(a, b *member) int { return a.lastUsed.Compare(b.lastUsed) })
	for _, m := range oldestFirst {
		if len(p.members) > size && m.idle() {
			p.retire(m)
		}
	}
}

func (p *pool) scheduleExpiry(m *member) {
	if m.hasStuckThread() {
		m.expiry.Reset(stuckPoll)
	} else {
		m.expiry.Reset(p.idleTimeout)
	}
}

func (p *pool) retire(m *member) {
	m.expiry.Stop()
	if p.members[m.key] != m {
		return
	}
	delete(p.members, m.key)
	p.leaving = append(p.leaving, m)
	if m.hasStuckThread() {
		go m.kill(errHung) // It would wait for that thread.
	} else {
		m.process.DismissWithin(exitTimeout)
	}
}
