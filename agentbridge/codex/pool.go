package codex

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"
)

// maxServers may be exceeded only while all are busy.
const maxServers = 3

// A pool keeps one app-server for each profile in use.
type pool struct {
	start       func(profile string) (*server, error)
	idleTimeout time.Duration

	mu      sync.Mutex
	members map[string]*member
}

type member struct {
	*server
	profile  string
	users    int
	lastUsed time.Time
	expiry   *time.Timer
}

func newPool(start func(profile string) (*server, error), idleTimeout time.Duration) *pool {
	return &pool{start: start, idleTimeout: idleTimeout, members: map[string]*member{}}
}

// use runs work with a profile's server, which stays alive meanwhile.
func (p *pool) use(ctx context.Context, profile string, work func(*server) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	m, err := p.acquire(profile)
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

func (p *pool) acquire(profile string) (*member, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.members, func(_ string, m *member) bool { return m.process.Exited() })
	m := p.members[profile]
	if m == nil {
		p.shrinkTo(maxServers - 1)
		s, err := p.start(profile)
		if err != nil {
			return nil, err
		}
		m = &member{server: s, profile: profile}
		m.expiry = time.AfterFunc(p.idleTimeout, func() { p.expire(m) })
		p.members[profile] = m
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
	if p.members[m.profile] == m {
		delete(p.members, m.profile)
	}
}
