package codex

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/child"
	"github.com/homebase/homebase/agentbridge/tools"
	"github.com/homebase/homebase/internal/broadcast"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/wait"
)

// exitTimeout allows for a slow refresh of the sign-in, which Codex finishes before it
// exits. Cutting that short loses the only refresh token that is still good.
const exitTimeout = 30 * time.Second

// A server is one `codex app-server` process. It is starting until ready is closed, and
// serves until it is dismissed or killed, or exits by itself. Then read ends all that it
// left open, and closes closed.
//
// One goroutine reads the process's output, and holds mu for each message. So nobody may
// wait for a response while holding mu. pool.mu is taken before mu, never after.
type server struct {
	process *child.Process
	tools   *tools.Server
	dir     home.Dir
	// credentialVariable names the variable of ours that it was left to pay with, if any.
	credentialVariable string
	configFile         string // the user's own

	unloaded broadcast.Hub[string] // by thread
	signedIn atomic.Bool
	closed   chan struct{}

	ready    chan struct{} // closed once the two below are set
	readyErr error
	version  string

	// mu also guards the server's threads, with their turns, commands and subagents.
	mu       sync.Mutex
	threads  map[string]*thread
	orphans  map[string]*orphan     // by thread
	edits    map[itemID]item        // in progress; an approval names only the item
	requests map[string]openRequest // by Codex's request id
	stuck    map[string]bool        // the threads that Codex would neither stop nor close
	killedBy error                  // why we killed the process, if we did
	limits   limits

	registered      map[*turn]bool // the turns of ours that are starting or running
	startupProblems []startupProblem
	untold          map[string][]problem // by thread, until it has a run
}

func newServer(process *child.Process, toolServer *tools.Server, dir home.Dir) *server {
	return &server{
		process: process, tools: toolServer, dir: dir, closed: make(chan struct{}), ready: make(chan struct{}),
		threads: map[string]*thread{}, orphans: map[string]*orphan{}, edits: map[itemID]item{}, requests: map[string]openRequest{},
		stuck: map[string]bool{}, registered: map[*turn]bool{}, untold: map[string][]problem{},
	}
}

func (s *server) handshake() {
	defer close(s.ready)
	hello, err := initialize.exchange(context.Background(), s, initializeParams{
		ClientInfo:   clientInfo{Name: "homebase", Title: "Homebase", Version: "1"},
		Capabilities: map[string]bool{"experimentalApi": true}, // Without it, commands cannot be stopped.
	})
	// The user agent reads "homebase/0.177.4 (Linux ...".
	_, afterName, _ := strings.Cut(hello.UserAgent, "/")
	reported, _, _ := strings.Cut(afterName, " ")
	version, tooOld := s.process.CheckVersion(context.Background(), reported)
	s.version, s.readyErr = version, cmp.Or(tooOld, err)
	s.process.Send(request{Method: "initialized"})
}

func (s *server) awaitReady(ctx context.Context) error {
	if err := wait.For(ctx, s.ready); err != nil {
		return err
	}
	return s.readyErr
}

// read handles Codex's output until it exits, then ends all that it left open.
func (s *server) read() {
	defer close(s.closed)
	for raw := range s.process.Lines() {
		s.handle(raw)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	for id := range s.requests {
		s.withdraw(id)
	}
	for _, th := range s.threads {
		th.abandon(cmp.Or(s.killedBy, s.process.ExitError()))
	}
}

func (s *server) handle(raw []byte) {
	m := &message{raw: raw}
	if !agent.Decode(raw, m) {
		return // A wrapper printed it.
	}
	if m.Method == "" {
		s.handleResponse(m)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if m.ID != nil {
		s.handleRequest(m)
	} else {
		s.handleNotification(m)
	}
}

func (s *server) handleResponse(m *message) {
	var id string
	agent.Decode(m.ID, &id)
	if m.Error != nil {
		s.process.Reply(id, nil, m.Error)
	} else {
		s.process.Reply(id, m.Result, nil)
	}
}

// exitError waits for the process to exit, and says why it did.
func (s *server) exitError() error {
	err := s.process.ExitError()
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(s.killedBy, err)
}

// readAccount comes first because a signed-out Codex takes a turn and fails it.
func (s *server) readAccount(ctx context.Context) (accountState, error) {
	state, err := accountRead.call(ctx, s, none{})
	if state.RequiresOpenaiAuth && state.Account == nil {
		return state, errSignedOut
	}
	return state, err
}

// checkAccountOnce spares later turns the wait, since a server reads its sign-in once.
func (s *server) checkAccountOnce(ctx context.Context) error {
	if s.signedIn.Load() {
		return nil
	}
	_, err := s.readAccount(ctx)
	s.signedIn.Store(err == nil)
	return err
}

// busy reports work that no caller is waiting for.
func (s *server) busy() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(slices.Collect(maps.Values(s.threads)), (*thread).busy)
}

// kill ends the process, and every turn on it with the reason.
func (s *server) kill(reason error) {
	s.mu.Lock()
	s.killedBy = cmp.Or(s.killedBy, reason)
	s.mu.Unlock()
	s.process.Kill()
	<-s.closed
}
