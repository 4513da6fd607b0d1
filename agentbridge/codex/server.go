package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/child"
	"github.com/homebase/homebase/agentbridge/tools"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/broadcast"
)

// exitTimeout allows for a slow refresh of the sign-in, which Codex finishes before it
// exits. Cutting that short loses the only refresh token that is still good.
const exitTimeout = 30 * time.Second

// A server is one `codex app-server` process.
type server struct {
	process     *child.Process
	tools       *tools.Catalogue
	spoolFolder string
	unloaded    broadcast.Hub[string] // by thread
	closed      chan struct{}         // once the process is gone and its rows are settled
	signedIn    atomic.Bool
	dismissed   atomic.Bool
	// credentialVariable names the variable of ours that it was left to pay with, if any.
	credentialVariable string

	ready    chan struct{} // closed once the two below are set
	readyErr error
	version  string

	mu       sync.Mutex
	threads  map[string]*thread
	strays   map[string]*stray // by thread
	edits    map[itemID]item   // in progress; an approval names only the item
	requests map[string]asking // by Codex's request id
	stuck    map[string]bool   // the threads that Codex would neither stop nor close
	killedBy error             // why we killed the process, if we did
	resetsAt int64             // of the usage limit that has been reached
}

func newServer(process *child.Process, catalogue *tools.Catalogue, spoolFolder string) *server {
	return &server{
		process: process, tools: catalogue, spoolFolder: spoolFolder, closed: make(chan struct{}), ready: make(chan struct{}),
		threads: map[string]*thread{}, strays: map[string]*stray{}, edits: map[itemID]item{}, requests: map[string]asking{},
		stuck: map[string]bool{},
	}
}

func startServer(launcher *child.Launcher, target *pb.AgentTarget, catalogue *tools.Catalogue, spoolFolder string) (*server, error) {
	process, err := launcher.Start(program, target, nil, "app-server", "--listen", "stdio://")
	if err != nil {
		return nil, err
	}
	s := newServer(process, catalogue, spoolFolder)
	if !lacksCredentials(target) {
		s.credentialVariable = credentialVariable()
	}
	go s.read()
	go s.initialize()
	return s, nil
}

func (s *server) initialize() {
	defer close(s.ready)
	var hello struct{ UserAgent string }
	err := s.exchange(context.Background(), "initialize", object{
		"clientInfo": object{"name": "homebase", "title": "Homebase", "version": "1"},
		// Without the opt-in, commands cannot be stopped.
		"capabilities": object{"experimentalApi": true},
	}, &hello)
	// The user agent reads "homebase/0.177.4 (Linux ...".
	_, afterName, _ := strings.Cut(hello.UserAgent, "/")
	reported, _, _ := strings.Cut(afterName, " ")
	version, tooOld := s.process.CheckVersion(context.Background(), reported)
	s.version, s.readyErr = version, cmp.Or(tooOld, err)
	s.process.Send(object{"method": "initialized"})
}

// read handles Codex's output until it exits, then ends all that it left open.
func (s *server) read() {
	defer close(s.closed)
	for raw := range s.process.Lines() {
		s.handle(raw)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	for _, request := range s.requests {
		request.withdraw()
	}
	for _, th := range s.threads {
		th.abandonCommands()
		if th.turn != nil {
			th.turn.end(cmp.Or(s.killedBy, s.process.ExitError()))
		}
	}
}

func (s *server) awaitReady(ctx context.Context) error {
	select {
	case <-s.ready:
		return s.readyErr
	case <-ctx.Done():
		return ctx.Err()
	}
}

// call makes a request and decodes its result, unless result is nil.
func (s *server) call(ctx context.Context, method string, params, result any) error {
	if err := s.awaitReady(ctx); err != nil {
		return err
	}
	return s.exchange(ctx, method, params, result)
}

func (s *server) exchange(ctx context.Context, method string, params, result any) error {
	reply, err := s.process.Call(ctx, func(id string) any { return object{"id": id, "method": method, "params": params} })
	if err != nil && ctx.Err() == nil && s.process.Exited() {
		return s.exitError()
	}
	if err == nil && result != nil {
		agent.Decode(reply, result)
	}
	return err
}

// exitError waits for the process to exit, and says why it did.
func (s *server) exitError() error {
	err := s.process.ExitError()
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(s.killedBy, err)
}

func (s *server) respond(id json.RawMessage, result any) {
	s.process.Send(object{"id": id, "result": result})
}

type accountState struct {
	Account            *account
	RequiresOpenaiAuth bool
}

// readAccount comes first because a signed-out Codex takes a turn and fails it.
func (s *server) readAccount(ctx context.Context) (state accountState, err error) {
	err = s.call(ctx, "account/read", object{}, &state)
	if err == nil && state.RequiresOpenaiAuth && state.Account == nil {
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
	for _, th := range s.threads {
		if th.busy() {
			return true
		}
	}
	return false
}

// kill ends the process, and every turn on it with the reason.
func (s *server) kill(reason error) {
	s.mu.Lock()
	s.killedBy = cmp.Or(s.killedBy, reason)
	s.mu.Unlock()
	s.process.Kill()
	<-s.closed
}

// dismiss has the server exit in its own time, up to exitTimeout.
func (s *server) dismiss() {
	s.dismissed.Store(true)
	s.process.Dismiss()
	time.AfterFunc(exitTimeout, s.process.Kill)
}
