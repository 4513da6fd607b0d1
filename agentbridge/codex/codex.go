// Package codex drives Codex through `codex app-server`. One process serves all the
// sessions of a profile. protocol.go has the flow of messages.
//
// "Thread", "turn" and "item" are Codex's own words here: a thread is a conversation or
// a subagent, a turn is the work of one run, and an item is one step of a turn.
package codex

import (
	"cmp"
	"context"
	"time"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/child"
	"github.com/homebase/homebase/agentbridge/payer"
	"github.com/homebase/homebase/agentbridge/registry"
	"github.com/homebase/homebase/agentbridge/tools"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/home"
)

const idleTimeout = 5 * time.Minute

var (
	program = child.Program(registry.Codex.Program)
	title   = program.Title
)

// An Adapter implements agent.Adapter, and the optional interfaces below.
type Adapter struct{ servers *pool }

var (
	_ agent.MessageFinder = (*Adapter)(nil)
	_ agent.Releaser      = (*Adapter)(nil)
	_ agent.History       = (*Adapter)(nil)
)

// New returns an adapter that starts its processes with launcher.
func New(launcher *child.Launcher, toolServer *tools.Server, dir home.Dir) *Adapter {
	return &Adapter{&pool{
		launcher: launcher, tools: toolServer, dir: dir, idleTimeout: idleTimeout, members: map[string]*member{},
		payers: payer.Chooser{Agent: registry.Codex, Hide: withoutCredentials, Stores: signInFiles, Ask: hasSignIn},
	}}
}

// Inspect implements agent.Adapter.
func (a *Adapter) Inspect(ctx context.Context, target *pb.AgentTarget, status *pb.AgentStatus) error {
	if err := program.Describe(status, withoutCredentials(target), "login"); err != nil {
		return err
	}
	status.CredentialVariable = payer.Variable(registry.Codex)
	return a.servers.use(ctx, target, func(s *server) error {
		if err := s.awaitReady(ctx); err != nil {
			return err
		}
		status.Version = s.version
		state, err := s.readAccount(ctx)
		if err != nil {
			return err
		}
		status.SignedIn = true
		status.Payer = describePayer(state, s.credentialVariable)
		models, err := modelList.call(ctx, s, modelListParams{})
		for _, listed := range models.Data {
			model := &pb.Model{Id: listed.Model, DisplayName: listed.DisplayName}
			for _, option := range listed.SupportedReasoningEfforts {
				model.ReasoningEfforts = append(model.ReasoningEfforts, option.ReasoningEffort)
			}
			status.Models = append(status.Models, model)
		}
		return err
	})
}

// Run implements agent.Adapter.
func (a *Adapter) Run(ctx context.Context, spec *pb.RunSpec, run *agent.Run) error {
	if err := a.awaitUnstuck(ctx, spec.GetAgentThreadId(), run); err != nil {
		return err
	}
	return a.servers.use(ctx, spec.GetTarget(), func(s *server) error {
		t := newTurn(spec, run)
		if err := a.runTurn(ctx, s, t); err != nil || t.plan == "" {
			return err
		}
		// A plan ends Codex's turn, and approving it starts another. Both are one run.
		approved, err := s.askAboutPlan(ctx, t)
		if !approved {
			return err
		}
		return a.runTurn(ctx, s, t.carryOutPlan())
	})
}

func (a *Adapter) runTurn(ctx context.Context, s *server, t *turn) error {
	defer s.unregister(t)
	err := agent.Prepare(ctx, title, func(ctx context.Context) error { return a.prepare(ctx, s, t) })
	if err != nil || t.kind == notRequested {
		s.endTurn(t, err)
		s.endIfHung(ctx)
		return err
	}

	defer s.forgetProfileName(ctx, t.thread)
	defer s.endFast(ctx, t)
	go func() {
		// Not under ctx: a stop must learn whether there is a turn to stop.
		if err := s.startTurn(context.WithoutCancel(ctx), t); err != nil {
			s.endTurn(t, err)
		}
	}()
	return s.await(ctx, t)
}

// prepare gives a turn its kind, and its thread if it needs one.
func (a *Adapter) prepare(ctx context.Context, s *server, t *turn) error {
	// Side by side, since Codex takes milliseconds for each and the user is waiting.
	account := make(chan error, 1)
	go func() { account <- s.checkAccountOnce(ctx) }()
	own, err := s.readRunConfig(ctx, t.spec)
	err = cmp.Or(<-account, err)
	if err != nil {
		return err
	}
	if err := s.interpret(ctx, t); err != nil || t.kind == notRequested {
		return err
	}
	if err := a.takeOver(ctx, s, t.spec.GetAgentThreadId()); err != nil {
		return err
	}
	s.register(t)
	if err := s.open(ctx, t, chooseSettings(t, own, findSecrets(s.dir, t.spec), s.process.Mark())); err != nil {
		return err
	}
	if err := s.revert(ctx, t); err != nil {
		return err
	}
	t.mode = chooseMode(t.spec, own, t.thread.model)
	t.options = turnOptions{ServiceTier: chooseTier(t.spec, own), Summary: own.reasoningSummary()}
	t.tierAfter = own.tierWithoutFast()
	s.checkFast(ctx, t, own)
	return t.run.Bind(ctx, t.spec, t.thread.id)
}

// EndSession implements agent.Adapter.
func (a *Adapter) EndSession(ctx context.Context, sessionID string) {
	for _, s := range a.servers.all() {
		s.endThreads(ctx, func(th *thread) bool { return th.spec.GetSessionId() == sessionID })
	}
}
