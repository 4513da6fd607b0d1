package codex

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// maxServers may be exceeded only while all are busy.
const maxServers = 3

// A pool keeps one app-server for each profile in use, and one for each
// worktree whose project names a wrapper.
type pool struct {
	start       func(*pb.Seat) (*server, error)
	idleTimeout time.Duration

	mu      sync.Mutex
	members map[string]*member
}

type member struct {
	*server
	key      string
	users    int
	lastUsed time.Time
	expiry   *time.Timer
}

func newPool(start func(*pb.Seat) (*server, error), idleTimeout time.Duration) *pool {
	return &pool{start: start, idleTimeout: idleTimeout, members: map[string]*member{}}
}

// use runs work with a seat's server, which stays alive meanwhile.
func (p *pool) use(ctx context.Context, seat *pb.Seat, work func(*server) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	m, err := p.acquire(seat)
	if err != nil {
		return err
	}
	err = work(m.server)

	p.mu.Lock()
	defer p.mu.Unlock()
	m.users--
	m.lastUsed = time.Now()
	m.expiry.Reset(p.idleTimeout)
	// A server reads its sign-in once, so the next attempt needs a new one.
	if errors.Is(err, errSignedOut) && m.idle() {
		p.retire(m)
	}
	p.shrinkTo(maxServers)
	return err
}

func (p *pool) acquire(seat *pb.Seat) (*member, error) {
	if len(seat.GetWorkspace().GetWrapper()) == 0 {
		// A server that all share must not start in a project, whose settings would
		// then apply to every thread.
		seat = &pb.Seat{ProfileDirectory: seat.GetProfileDirectory()}
	}
	key := fmt.Sprintf("%q %q %q", seat.GetProfileDirectory(), api.WorkingDirectory(seat.GetWorkspace()), seat.GetWorkspace().GetWrapper())

	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.members, func(_ string, m *member) bool { return m.process.Exited() })
	m := p.members[key]
	if m == nil {
		p.shrinkTo(maxServers - 1)
		s, err := p.start(seat)
		if err != nil {
			return nil, err
		}
		m = &member{server: s, key: key}
		m.expiry = time.AfterFunc(p.idleTimeout, func() { p.expire(m) })
		p.members[key] = m
	}
	m.users++
	return m, nil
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
		m.expiry.Reset(p.idleTimeout)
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

// retire waits for the exit, since a thread can have only one writer.
func (p *pool) retire(m *member) {
	m.expiry.Stop()
	m.close()
	if p.members[m.key] == m {
		delete(p.members, m.key)
	}
}
