// Package link keeps this computer connected to its relay, serves the devices that
// come through it, and alone decides which of them are paired.
package link

import (
	"context"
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
	// relayWait is how long something that needs the relay waits for it.
	relayWait = 7 * time.Second
	// steadyAfter is how long a connection must last for its end to be no failure.
	steadyAfter = 3 * time.Second
)

// A Keeper dials the relay for as long as there is one.
type Keeper struct {
	store   store
	host    Host
	changes broadcast.Signal

	// changing is held while the settings are replaced, and guards the three below.
	changing sync.Mutex
	server   *jsonrpc.Server
	lifetime context.Context
	stop     func()

	mu       sync.Mutex
	settings *settings
	current  *connection
	account  string
	problem  string             // empty while the link is up
	hurry    context.CancelFunc // ends the wait for the next try
}

// NewKeeper returns a keeper that is yet to be started.
func NewKeeper(db *sqlite.DB, host Host) *Keeper {
	return &Keeper{store: store{db}, host: host, stop: func() {}, hurry: func() {}}
}

// Start has the devices' calls answered by server, until Close.
func (k *Keeper) Start(ctx context.Context, server *jsonrpc.Server) error {
	k.changing.Lock()
	defer k.changing.Unlock()
	stored, err := k.store.settings(ctx)
	if err == nil {
		k.server, k.lifetime = server, ctx
		k.use(stored)
	}
	return err
}

// Close hangs up.
func (k *Keeper) Close() {
	k.changing.Lock()
	defer k.changing.Unlock()
	k.stop()
}

// Match is an admission.Matcher.
func (k *Keeper) Match(ctx context.Context, caller admission.Caller) error {
	if err := k.matchAccount(caller.Account); err != nil {
		return err
	}
	return k.store.checkPaired(ctx, caller.Device)
}

func (k *Keeper) matchAccount(account string) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if account != k.account {
		return fault.Forbidden.Because(reason.OtherAccount, "This device and that computer belong to different accounts at the relay.")
	}
	return nil
}

// use turns to other settings, or with nil to none.
func (k *Keeper) use(next *settings) {
	k.stop()
	k.change(func() { k.settings, k.problem = next, "The relay has not answered yet." })
	if next == nil {
		return
	}
	ctx, cancel := context.WithCancel(k.lifetime)
	var keeping sync.WaitGroup
	keeping.Go(func() { k.keep(ctx, next) })
	k.stop = func() {
		cancel()
		keeping.Wait()
	}
}

func (k *Keeper) keep(ctx context.Context, own *settings) {
	for failures := 0; ctx.Err() == nil; failures++ {
		start := time.Now()
		problem := fault.From(k.connect(ctx, own))
		if time.Since(start) > steadyAfter {
			failures = 0
		}
		waiting, hurry := context.WithCancel(ctx)
		k.change(func() {
			if problem.Message != k.problem && ctx.Err() == nil {
				slog.Warn("relay link down", "reason", problem.Reason)
			}
			k.current, k.problem, k.hurry = nil, problem.Message, hurry
		})
		devicelink.Backoff(waiting, failures)
		hurry()
	}
}

// connect serves one connection, and returns why it ended.
func (k *Keeper) connect(ctx context.Context, own *settings) error {
	relay, enrolment := own.relayURL, ""
	if own.hostedAddress != "" {
		token, stop, err := k.host.start(ctx, own.hostedAddress)
		if err != nil {
			return err
		}
		defer stop()
		relay, enrolment = "http://"+own.hostedAddress, token
	}
	client, err := devicelink.Dial(ctx, relay, own.pass, enrolment)
	if fault.Is(err, fault.Unauthorized) {
		return fault.Unauthorized.New("The relay at %s no longer knows this computer. Join it again with `homebase link`.", relay)
	} else if err != nil {
		return err
	}
	c := newConnection(k, client, own.key)
	k.change(func() { k.current, k.account = c, client.Account })
	return c.serve(ctx, func() {
		slog.Info("relay link up")
		k.change(func() { k.problem = "" })
	})
}

// change wakes those who watch the link or the devices.
func (k *Keeper) change(apply func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	apply()
	k.changes.Notify()
}

func (k *Keeper) state() (own *settings, current *connection, problem string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.settings, k.current, k.problem
}

// awaitUp dials at once if the link is down, and waits a while for it.
func (k *Keeper) awaitUp(ctx context.Context) (*connection, error) {
	k.change(func() { k.hurry() })
	timeout := time.After(relayWait)
	for {
		changed := k.changes.Next()
		own, current, problem := k.state()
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

func (k *Keeper) link() *pb.Link {
	own, _, problem := k.state()
	link := &pb.Link{State: pb.LinkState_LINK_STATE_OFF, ComputerName: computerName()}
	if own == nil {
		return link
	}
	link.RelayUrl, link.PageUrl, link.HostedAddress, link.Problem = own.relayURL, own.pageURL, own.hostedAddress, problem
	if link.State = pb.LinkState_LINK_STATE_UP; problem != "" {
		link.State = pb.LinkState_LINK_STATE_DOWN
	}
	return link
}

func computerName() string {
	name, _ := os.Hostname() // Without one, the device shows a name of its own.
	return strings.TrimSuffix(name, ".local")
}
