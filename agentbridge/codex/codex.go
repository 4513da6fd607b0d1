// Package codex drives Codex through `codex app-server`. One process serves all
// the sessions of a profile.
package codex

import (
	"cmp"
	"context"
	"maps"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/child"
	"github.com/homebase/homebase/agentbridge/tools"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/home"
)

const (
	title       = "Codex"
	idleTimeout = 5 * time.Minute
)

var program = child.Program{
	Title: title, Name: "codex", Variable: "HOMEBASE_CODEX_BIN", Package: "@openai/codex", ProfileVariable: "CODEX_HOME",
	Tested: "0.177.4", Oldest: "0.177.3", ExitsAtEOF: true,
}

// Survey finds Codex without an adapter.
func Survey(ctx context.Context) *pb.AgentStatus { return program.Survey(ctx, pb.Agent_AGENT_CODEX) }

var errSignedOut = agent.SignedOut(title, "codex")

// An Adapter implements agent.Adapter.
type Adapter struct {
	servers *pool
	signIns *signIns
	dir     home.Dir
}

var _ agent.Adapter = (*Adapter)(nil)

// New returns an adapter that starts its processes with launcher.
func New(launcher *child.Launcher, catalogue *tools.Catalogue, dir home.Dir) *Adapter {
	start := func(target *pb.AgentTarget) (*server, error) {
		return startServer(launcher, target, catalogue, dir.Data(""))
	}
	known := new(signIns)
	return &Adapter{newPool(start, known.payingTarget, idleTimeout), known, dir}
}

// Capabilities implements agent.Adapter.
func (*Adapter) Capabilities() []pb.Capability {
	return []pb.Capability{
		pb.Capability_CAPABILITY_ATTACHMENTS, pb.Capability_CAPABILITY_STEER,
		pb.Capability_CAPABILITY_REPLACE_MESSAGE, pb.Capability_CAPABILITY_SPEED_MODE,
	}
}

// Inspect implements agent.Adapter.
func (a *Adapter) Inspect(ctx context.Context, target *pb.AgentTarget, status *pb.AgentStatus) (err error) {
	status.TestedVersion = program.Tested
	if status.Program, err = program.Locate(); err != nil {
		return err
	}
	if status.SignIn, err = program.Launch(withoutCredentials(target), "login"); err != nil {
		return err
	}
	status.CredentialVariable = credentialVariable()
	return a.servers.use(ctx, target, func(s *server) error {
		if err := s.awaitReady(ctx); err != nil {
			return err
		}
		status.Version = s.version
		state, err := s.readAccount(ctx)
		if err != nil {
			return err
		}
		status.SignedIn, status.Payer = true, payer(state, s.credentialVariable)
		var models struct {
			Data []struct {
				Model, DisplayName        string
				SupportedReasoningEfforts []struct{ ReasoningEffort string }
			}
		}
		err = s.call(ctx, "model/list", object{}, &models)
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
		plan, err := a.runTurn(ctx, s, spec, run)
		if err != nil || plan == "" {
			return err
		}
		return a.offerPlan(ctx, s, spec, run, plan)
	})
}

func (a *Adapter) runTurn(ctx context.Context, s *server, spec *pb.RunSpec, run *agent.Run) (plan string, err error) {
	t := newTurn(spec, run)
	err = agent.Prepare(ctx, title, func(ctx context.Context) error { return a.prepare(ctx, s, t) })
	if err != nil || t.opening.method == "" {
		s.finish(t, err)
		s.endIfHung(context.WithoutCancel(ctx))
		return "", err
	}

	defer s.forgetProfileName(ctx, t.thread)
	go func() {
		// Not under ctx: a stop must learn whether there is a turn to stop.
		if err := s.call(context.WithoutCancel(ctx), t.opening.method, t.opening.params, nil); err != nil {
			s.finish(t, err)
		}
	}()
	if err := s.await(ctx, t); err != nil {
		return "", err
	}
	return t.plan, nil
}

// prepare gives a turn its opening, and its thread if it needs one.
func (a *Adapter) prepare(ctx context.Context, s *server, t *turn) (err error) {
	spec := t.spec
	// Side by side, since Codex takes milliseconds for each and the user is waiting.
	var config config
	var reading errgroup.Group
	reading.Go(func() (err error) {
		config, err = s.readConfig(ctx, spec.GetTarget().GetWorkspace())
		return err
	})
	if err := cmp.Or(s.checkAccountOnce(ctx), reading.Wait()); err != nil {
		return err
	}
	if t.opening, err = s.interpret(ctx, spec, t.run); err != nil || t.opening.method == "" {
		return err
	}
	if err := a.takeOver(ctx, s, spec.GetAgentThreadId()); err != nil {
		return err
	}
	choose := threadSettings
	if t.opening.method == reviewMethod {
		choose = reviewSettings
	}
	if err := s.open(ctx, t, choose(spec, config, findSecrets(a.dir, spec), s.process.Mark())); err != nil {
		return err
	}
	if err := s.revert(ctx, t); err != nil {
		return err
	}
	if t.opening.params["threadId"] = t.thread.id; t.opening.method == "turn/start" {
		maps.Copy(t.opening.params, turnSettings(spec, config, t.thread))
	}
	return t.run.Bind(ctx, spec, t.thread.id)
}

// EndSession implements agent.Adapter.
func (a *Adapter) EndSession(ctx context.Context, sessionID string) {
	for _, s := range a.servers.all() {
		s.endThreads(ctx, func(th *thread) bool { return th.spec.GetSessionId() == sessionID })
	}
}
