// Package traffic is the crash suite's clients. They use a mesh by every route, and
// write down what they asked and what they were told.
package traffic

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/coder/websocket"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/remote"
	"github.com/homebase/homebase/internal/wait"
	"github.com/homebase/homebase/test/soak/record"
	"github.com/homebase/homebase/test/soak/site"
)

var agents = []pb.Agent{pb.Agent_AGENT_CODEX, pb.Agent_AGENT_CLAUDE}

// Traffic is all the clients of one site.
type Traffic struct {
	site   *site.Site
	seed   uint64
	routes map[string]api.Clients
	device *remote.Conn

	clients   sync.WaitGroup
	finishing atomic.Bool
	numbers   atomic.Int64
	users     atomic.Uint64

	mu        sync.Mutex
	sessions  []*record.Session
	left      []*visit // the sessions in which a message may yet land
	checkouts []record.Checkout
	calls     map[record.Call]int
	working   map[string]string // runs, by session
	secrets   []string
}

// Start pairs a device, plays a whole turn on each agent, and then sets so many users
// to work. The context must end after Finish.
func Start(ctx context.Context, s *site.Site, seed uint64, users int) (*Traffic, error) {
	t, computer, err := connect(ctx, s, seed)
	if err != nil {
		return nil, err
	}
	for _, agent := range agents {
		u := t.newUser()
		t.clients.Go(func() { u.overture(ctx, agent) })
	}
	t.clients.Wait()

	for i := range users {
		u := t.newUser()
		t.repeat(ctx, func() { u.work(ctx, agents[i%len(agents)]) })
	}
	fickle, breaker := t.newUser(), t.newUser().ruleBreaker(ctx)
	t.repeat(ctx, func() { fickle.changeMind(ctx) })
	t.repeat(ctx, breaker)
	t.repeat(ctx, func() { t.intrude(ctx, computer) })
	t.repeat(ctx, func() { t.attendLate(ctx) })
	return t, nil
}

// connect opens every route, and returns the computer as the paired device knows it.
func connect(ctx context.Context, s *site.Site, seed uint64) (*Traffic, remote.Computer, error) {
	t := &Traffic{
		site: s, seed: seed, calls: map[record.Call]int{}, working: map[string]string{},
		secrets: []string{"confidential", "Play script", s.Project, s.Token},
		routes: map[string]api.Clients{
			record.Socket:    s.Clients,
			record.WebSocket: api.NewClients(browser{s, websocket.DialOptions{Subprotocols: []string{s.Token}}}),
		},
	}
	computer, _, paired := t.pair(ctx)
	if !paired {
		return nil, computer, errors.New("could not pair a device")
	}
	t.device = computer.Connect()
	t.routes[record.Device] = api.NewClients(t.device)
	context.AfterFunc(ctx, t.device.Close)
	go t.followWork(ctx)
	return t, computer, nil
}

func (t *Traffic) newUser() *user { return &user{t, rand.New(rand.NewPCG(t.seed, t.users.Add(1)))} }

// repeat runs a client's round at least once, and until the traffic finishes.
func (t *Traffic) repeat(ctx context.Context, round func()) {
	t.clients.Go(func() {
		for round(); !t.finishing.Load() && ctx.Err() == nil; {
			round()
		}
	})
}

// Finish returns once each client has brought its session to rest.
func (t *Traffic) Finish() {
	t.finishing.Store(true)
	t.clients.Wait()
}

// Working names the runs that are in progress or about to start.
func (t *Traffic) Working() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Collect(maps.Values(t.working))
}

func (t *Traffic) followWork(ctx context.Context) {
	for ; ctx.Err() == nil; _ = wait.Sleep(ctx, redial) {
		stream, err := t.site.WatchSessions(ctx, new(pb.WatchSessionsRequest))
		working, caughtUp := map[string]string{}, false
		for err == nil {
			var change *pb.WatchSessionsResponse
			change, err = stream.Recv()
			delete(working, change.GetDeleted())
			if s := change.GetUpsert(); s.GetState() == pb.SessionState_SESSION_STATE_IDLE {
				delete(working, s.GetId())
			} else if s != nil {
				working[s.GetId()] = s.GetTitle() + " run " + s.GetActiveRun().GetId()
			}
			caughtUp = caughtUp || change.GetCaughtUp()
			if caughtUp {
				t.mu.Lock()
				t.working = maps.Clone(working)
				t.mu.Unlock()
			}
		}
	}
}
