// Package codex drives Codex through `codex app-server`. One process serves all
// the sessions of a profile.
package codex

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/child"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/home"
)

const (
	title       = "Codex"
	idleTimeout = 5 * time.Minute
)

var program = child.Program{
	Title: title, Name: "codex", Variable: "HOMEBASE_CODEX_BIN", Install: "npm install -g @openai/codex", ProfileVariable: "CODEX_HOME",
}

var errSignedOut = agent.SignedOut(title, "codex login")

// An Adapter implements agent.Adapter.
type Adapter struct {
	servers *pool
	private []string
}

var _ agent.Adapter = (*Adapter)(nil)

// New returns an adapter that starts its processes with launcher.
func New(launcher *child.Launcher, dir home.Dir) *Adapter {
	start := func(seat *pb.Seat) (*server, error) { return startServer(launcher, seat, dir.Data("")) }
	return &Adapter{newPool(start, idleTimeout), dir.Private()}
}

// Capabilities implements agent.Adapter.
func (*Adapter) Capabilities() []pb.Capability {
	return []pb.Capability{pb.Capability_CAPABILITY_ATTACHMENTS, pb.Capability_CAPABILITY_SPEED_MODE}
}

// Inspect implements agent.Adapter.
func (a *Adapter) Inspect(ctx context.Context, seat *pb.Seat, status *pb.AgentStatus) (err error) {
	if status.Program, err = program.Locate(); err != nil {
		return err
	}
	return a.servers.use(ctx, seat, func(s *server) error {
		if err := s.awaitReady(ctx); err != nil {
			return err
		}
		// The user agent reads "homebase/0.177.4 (Linux ...".
		_, version, _ := strings.Cut(s.userAgent, "/")
		status.Version, _, _ = strings.Cut(version, " ")
		if err := s.checkAccount(ctx); err != nil {
			return err
		}
		var models struct {
			Data []struct {
				Model, DisplayName        string
				SupportedReasoningEfforts []struct{ ReasoningEffort string }
			}
		}
		err := s.call(ctx, "model/list", object{}, &models)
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
func (a *Adapter) Run(ctx context.Context, spec *pb.Turn, run *agent.Run) error {
	return a.servers.use(ctx, spec.GetSeat(), func(s *server) error {
		plan, err := a.runTurn(ctx, s, spec, run)
		if err != nil || plan == "" {
			return err
		}
		return a.offerPlan(ctx, s, spec, run, plan)
	})
}

func (a *Adapter) runTurn(ctx context.Context, s *server, spec *pb.Turn, run *agent.Run) (plan string, err error) {
	t := newTurn(spec, run)
	var params object
	err = agent.Prepare(ctx, title, func(ctx context.Context) error {
		if err := s.checkAccount(ctx); err != nil {
			return err
		}
		config, err := s.readConfig(ctx, spec.GetSeat().GetWorkspace())
		if err != nil {
			return err
		}
		if err := s.open(ctx, t, threadSettings(spec, config, a.private, s.process.Mark())); err != nil {
			return err
		}
		params = turnParams(spec, config, t.thread)
		return run.Bind(ctx, spec, t.thread.id)
	})
	if err != nil {
		s.finish(t, err)
		s.killIfHung(ctx)
		return "", err
	}

	go func() {
		// Not under ctx: a stop must learn whether there is a turn to stop.
		if err := s.call(context.WithoutCancel(ctx), "turn/start", params, nil); err != nil {
			s.finish(t, err)
		}
	}()
	if err := s.await(ctx, t); err != nil {
		return "", err
	}
	return t.plan, nil
}

// EndSession implements agent.Adapter.
func (a *Adapter) EndSession(ctx context.Context, sessionID string) {
	ctx, cancel := context.WithTimeout(ctx, agent.StopTimeout)
	defer cancel()
	for _, s := range a.servers.all() {
		s.stopSubagents(ctx, func(parent *turn) bool { return parent.run.SessionID() == sessionID })
		for _, threadID := range s.forget(sessionID) {
			s.killThreadCommands(ctx, threadID)
			_ = s.call(ctx, "thread/unsubscribe", object{"threadId": threadID}, nil) // It ends with the server anyway.
		}
	}
}

// HasMessage implements agent.Adapter.
func (a *Adapter) HasMessage(ctx context.Context, spec *pb.Turn) (found bool, err error) {
	err = a.servers.use(ctx, spec.GetSeat(), func(s *server) error {
		config, err := s.readConfig(ctx, spec.GetSeat().GetWorkspace())
		if err != nil {
			return err
		}
		// Only a resumed thread lists all its items.
		t := newTurn(spec, nil)
		defer s.finish(t, nil)
		if err := s.resume(ctx, t, threadSettings(spec, config, a.private, s.process.Mark())); err != nil {
			return err
		}
		found, err = s.listsMessage(ctx, spec)
		return err
	})
	// A thread that is unreadable and had no message before died with its first.
	if errors.Is(err, errNoHistory) || errors.Is(err, errUnreadable) && !spec.GetHasHistory() {
		return false, nil
	}
	return found, err
}

func (s *server) listsMessage(ctx context.Context, spec *pb.Turn) (bool, error) {
	params := object{"threadId": spec.GetAgentThreadId(), "sortDirection": "desc"}
	for {
		var page struct {
			Data       []struct{ Item item }
			NextCursor any
		}
		if err := s.call(ctx, "thread/items/list", params, &page); err != nil {
			return false, err
		}
		for _, entry := range page.Data {
			if entry.Item.ClientID == spec.GetMessageId() {
				return true, nil
			}
		}
		if params["cursor"] = page.NextCursor; page.NextCursor == nil {
			return false, nil
		}
	}
}
