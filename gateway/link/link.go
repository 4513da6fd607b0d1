// Package link keeps this computer connected to its relay, serves the devices that
// come through it, and alone decides which of them are paired.
package link

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/gateway/admission"
	"github.com/homebase/homebase/gateway/jsonrpc"
	"github.com/homebase/homebase/internal/broadcast"
	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
)

const (
	// relayTimeout is how long something that needs the relay waits for it.
	relayTimeout = 7 * time.Second
	// steadyAfter is how long a connection must last for its end to be no failure.
	steadyAfter = 3 * time.Second
)

// A Manager dials the relay for as long as there is one, and implements LinkService.
//
// The link is off while settings is nil. Otherwise it is down, with a problem, until the
// relay has confirmed the roster, and then up until the connection ends. So current may
// be set while the link is still down.
type Manager struct {
	store   store
	host    Host
	changes broadcast.Signal

	// changing is held while the settings are replaced, and guards the three below.
	changing sync.Mutex
	server   *jsonrpc.Server
	lifetime context.Context
	stop     func()

	// mu guards the following. Write them through update.
	mu       sync.Mutex
	settings *settings
	current  *connection
	account  string
	problem  string             // empty while the link is up
	retryNow context.CancelFunc // ends the wait for the next try
}

// NewManager returns a manager that is yet to be started.
func NewManager(db *sqlite.DB, host Host) *Manager {
	return &Manager{store: store{db}, host: host, stop: func() {}, retryNow: func() {}}
}

// Start has the devices' calls answered by server, until Close.
func (m *Manager) Start(ctx context.Context, server *jsonrpc.Server) error {
	m.changing.Lock()
	defer m.changing.Unlock()
	stored, err := m.store.settings(ctx)
	if err != nil {
		return fmt.Errorf("read the relay's settings: %w", err)
	}
	m.server = server
	m.lifetime = ctx
	m.restart(stored)
	return nil
}

// Close hangs up.
func (m *Manager) Close() {
	m.changing.Lock()
	defer m.changing.Unlock()
	m.stop()
}

// Match is an admission.Matcher.
func (m *Manager) Match(ctx context.Context, caller admission.Caller) error {
	if err := m.matchAccount(caller.Account); err != nil {
		return err
	}
	return m.store.checkPaired(ctx, caller.Device)
}

func (m *Manager) matchAccount(account string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if account != m.account {
		return fault.Forbidden.Because(reason.OtherAccount, "This device and that computer belong to different accounts at the relay.")
	}
	return nil
}

// restart hangs up, and dials with other settings unless those are nil. The
// caller holds m.changing.
func (m *Manager) restart(next *settings) {
	m.stop()
	m.update(func() {
		m.settings = next
		m.problem = "The relay has not answered yet."
	})
	if next == nil {
		return
	}
	ctx, cancel := context.WithCancel(m.lifetime)
	var running sync.WaitGroup
	running.Go(func() { m.stayConnected(ctx, next) })
	m.stop = func() {
		cancel()
		running.Wait()
	}
}

func (m *Manager) stayConnected(ctx context.Context, own *settings) {
	for failures := 0; ctx.Err() == nil; failures++ {
		start := time.Now()
		problem := fault.From(m.connect(ctx, own))
		if time.Since(start) > steadyAfter {
			failures = 0
		}
		waiting, retryNow := context.WithCancel(ctx)
		m.update(func() {
			if problem.Message != m.problem && ctx.Err() == nil {
				slog.Warn("relay link down", "reason", problem.Reason)
			}
			m.current = nil
			m.problem = problem.Message
			m.retryNow = retryNow
		})
		devicelink.Backoff(waiting, failures)
		retryNow()
	}
}

// connect serves one connection, and returns why it ended.
func (m *Manager) connect(ctx context.Context, own *settings) error {
	relay, enrolment := own.relayURL, ""
	if own.hostedAddress != "" {
		token, stop, err := m.host.start(ctx, own.hostedAddress)
		if err != nil {
			return err
		}
		defer stop()
		relay = "http://" + own.hostedAddress
		enrolment = token
	}
	client, err := devicelink.Dial(ctx, relay, own.pass, enrolment)
	if fault.Is(err, fault.Unauthorized) {
		return fault.Unauthorized.New("The relay at %s no longer knows this computer. Join it again with `homebase link`.", relay)
	}
	if err != nil {
		return err
	}
	c := &connection{
		manager: m, relay: client, key: own.key,
		ended: make(chan struct{}), answers: make(chan devicelink.Signal, 1), channels: map[devicelink.ID]*channel{},
	}
	m.update(func() {
		m.current = c
		m.account = client.Account
	})
	return c.serve(ctx, func() {
		slog.Info("relay link up")
		m.update(func() { m.problem = "" })
	})
}

// update changes the state, and wakes those who watch the link or the devices.
func (m *Manager) update(apply func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	apply()
	m.changes.Notify()
}

func (m *Manager) state() (own *settings, current *connection, problem string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.settings, m.current, m.problem
}

// awaitUp dials at once if the link is down, and waits a while for it.
func (m *Manager) awaitUp(ctx context.Context) (*connection, error) {
	m.update(func() { m.retryNow() })
	timeout := time.After(relayTimeout)
	for {
		changed := m.changes.Next()
		own, current, problem := m.state()
		switch {
		case own == nil:
			return nil, errNotLinked
		case problem == "":
			return current, nil
		}
		select {
		case <-changed:
		case <-timeout:
			return nil, unreachable(problem)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// unreachable is of a kind that callers do not repeat, as they would for a service that restarts.
func unreachable(problem string) error {
	return fault.Rejected.Because(reason.RelayUnreachable, "%s", problem)
}

// GetLink implements LinkService.
func (m *Manager) GetLink(context.Context, *pb.GetLinkRequest) (*pb.GetLinkResponse, error) {
	return &pb.GetLinkResponse{Link: m.link()}, nil
}

func (m *Manager) link() *pb.Link {
	own, _, problem := m.state()
	if own == nil {
		return &pb.Link{State: pb.LinkState_LINK_STATE_OFF, ComputerName: computerName()}
	}
	state := pb.LinkState_LINK_STATE_UP
	if problem != "" {
		state = pb.LinkState_LINK_STATE_DOWN
	}
	return &pb.Link{
		State: state, Problem: problem, ComputerName: computerName(),
		RelayUrl: own.relayURL, PageUrl: own.pageURL, HostedAddress: own.hostedAddress,
	}
}

func computerName() string {
	name, _ := os.Hostname() // Without one, the device shows a name of its own.
	return strings.TrimSuffix(name, ".local")
}
