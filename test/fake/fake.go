// Package fake is an agent for tests of everything but the adapters. It plays the
// scripted model's steps itself, with no protocol in between.
//
// In the ask and plan modes it asks before every command and edit, and in the others
// only before a step that escalates. A delegated prompt is played by a subagent. With
// Background, a command or a subagent outlives its run.
package fake

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/google/uuid"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/model"
	"github.com/homebase/homebase/test/rig"
)

// Steering is what the agent does with a steer.
type Steering int

const (
	// TakeSteers has a steer join the run at once. Its script follows the run's own.
	TakeSteers Steering = iota
	// DropSteers says at once that a steer will never be seen.
	DropSteers
	// IgnoreSteers says nothing, so that the run's end must look in the history.
	IgnoreSteers
)

// An Adapter is the agent. Its history outlives agentbridge, as a real agent's does.
type Adapter struct {
	world *rig.World

	// mu guards everything below, and each session's latest.
	mu         sync.Mutex
	steering   Steering
	nextErr    error
	historyErr error
	received   []*pb.RunSpec
	history    map[string]bool // by message id
	sessions   map[string]*session
}

var (
	_ agent.Adapter       = (*Adapter)(nil)
	_ agent.MessageFinder = (*Adapter)(nil)
	_ agent.Releaser      = (*Adapter)(nil)
)

// A session is what a real agent would keep a process for.
type session struct {
	// ctx ends with the session's background work.
	ctx        context.Context
	cancel     context.CancelFunc
	background sync.WaitGroup
	latest     *player
}

// New returns an agent that runs its commands in a world, and finds its scripts in that
// world's model.
func New(world *rig.World) *Adapter {
	return &Adapter{world: world, history: map[string]bool{}, sessions: map[string]*session{}}
}

// SetSteering chooses what becomes of later steers.
func (a *Adapter) SetSteering(steering Steering) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.steering = steering
}

// FailNextRun has the next run fail before its message is in the history.
func (a *Adapter) FailNextRun(err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.nextErr = err
}

// SetHistoryError makes the history unreadable, or with nil readable again.
func (a *Adapter) SetHistoryError(err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.historyErr = err
}

// Received returns each message that has reached the agent, oldest first.
func (a *Adapter) Received() []*pb.RunSpec {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.received)
}

// BeginRun has the agent take steps that no message asked for, as Claude Code does when
// background work ends. The session's latest run must have taken its last step.
func (a *Adapter) BeginRun(sessionID string, steps ...model.Step) {
	a.mu.Lock()
	before := a.sessions[sessionID].latest
	a.mu.Unlock()

	opened := make(chan *player, 1)
	run := before.run.Follow(func(ctx context.Context) error {
		p := <-opened
		return p.playRun(ctx, steps)
	})
	opened <- a.newPlayer(before.spec, run)
}

func (a *Adapter) newPlayer(spec *pb.RunSpec, run *agent.Run) *player {
	a.mu.Lock()
	defer a.mu.Unlock()
	s := a.sessions[run.SessionID()]
	if s == nil {
		s = new(session)
		s.ctx, s.cancel = context.WithCancel(context.Background())
		a.sessions[run.SessionID()] = s
	}
	s.latest = &player{adapter: a, session: s, spec: spec, run: run}
	return s.latest
}

// Inspect implements agent.Adapter.
func (*Adapter) Inspect(_ context.Context, _ *pb.AgentTarget, status *pb.AgentStatus) error {
	status.SignedIn = true
	return nil
}

// Commands implements agent.Adapter.
func (*Adapter) Commands(context.Context, *pb.AgentTarget) ([]*pb.SlashCommand, error) {
	return []*pb.SlashCommand{{Name: "review"}}, nil
}

// Run implements agent.Adapter.
func (a *Adapter) Run(ctx context.Context, spec *pb.RunSpec, run *agent.Run) error {
	if err := run.Bind(ctx, spec, cmp.Or(spec.GetAgentThreadId(), uuid.NewString())); err != nil {
		return err
	}
	if err := a.takeNextError(); err != nil {
		return err
	}
	if replaced := spec.GetReplaceMessageId(); replaced != "" {
		run.Reverted(replaced)
	}
	steps := a.receive(spec)
	run.Delivered()
	return a.newPlayer(spec, run).playRun(ctx, steps)
}

func (a *Adapter) takeNextError() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	err := a.nextErr
	a.nextErr = nil
	return err
}

// receive saves a message in the history, and returns its script.
func (a *Adapter) receive(spec *pb.RunSpec) []model.Step {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.received = append(a.received, spec)
	a.history[spec.GetMessageId()] = true
	return a.world.Model.Lookup(spec.GetText())
}

// takeSteers returns, once done is closed, the scripts of those that joined the run.
func (a *Adapter) takeSteers(run *agent.Run, done <-chan struct{}) (scripts [][]model.Step) {
	for {
		select {
		case <-done:
			return scripts
		case steer := <-run.Steers():
			a.mu.Lock()
			steering := a.steering
			a.mu.Unlock()
			switch steering {
			case TakeSteers:
				scripts = append(scripts, a.receive(steer))
				run.Joined(steer.GetMessageId())
			case DropSteers:
				run.Dropped(steer.GetMessageId())
			}
		}
	}
}

// HasMessage implements agent.MessageFinder.
func (a *Adapter) HasMessage(_ context.Context, spec *pb.RunSpec) (bool, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.history[spec.GetMessageId()], a.historyErr
}

// EndSession implements agent.Adapter.
func (a *Adapter) EndSession(_ context.Context, sessionID string) {
	a.mu.Lock()
	s := a.sessions[sessionID]
	delete(a.sessions, sessionID)
	a.mu.Unlock()
	if s != nil {
		s.end()
	}
}

// EndSessions ends all background work, as the end of agentbridge does.
func (a *Adapter) EndSessions() {
	a.mu.Lock()
	sessions := a.sessions
	a.sessions = map[string]*session{}
	a.mu.Unlock()
	for _, s := range sessions {
		s.end()
	}
}

func (s *session) end() {
	s.cancel()
	s.background.Wait()
}

// Release implements agent.Releaser.
func (*Adapter) Release(_ context.Context, _ string, _ *pb.AgentTarget, conversationID string) (*pb.Launch, error) {
	return &pb.Launch{Words: []string{"fake", "resume", conversationID}}, nil
}

// A ModeSwitcher is the same agent, which also takes a new mode within a run.
type ModeSwitcher struct{ *Adapter }

var _ agent.ModeSwitcher = ModeSwitcher{}

// SwitchMode implements agent.ModeSwitcher. Each step reads its run's mode afresh.
func (ModeSwitcher) SwitchMode(context.Context, string, pb.PermissionMode) error { return nil }
