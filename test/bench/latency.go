package main

import (
	"context"
	"errors"
	"syscall"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/model"
	"github.com/homebase/homebase/test/rig"
)

const (
	coldRounds = 61
	warmRounds = 41
	// greeting has no script, so the model answers at once.
	greeting = "Good morning."
	// pause lets an agent finish what it does after a turn.
	pause = 30 * time.Millisecond
)

// latencyFigure compares the times from a message to the first text of its answer.
func latencyFigure(name string, rounds int, ours, direct sampler) (f figure, err error) {
	f = figure{name: "first text: " + name, unit: "ms", baselineName: "the agent driven directly", target: moreBy(15, "ms")}
	f.value, f.baseline, err = alternate(rounds, ours, direct)
	return f, err
}

// measureOwnLatency leaves the agents' time out, and with it most of the noise.
func measureOwnLatency(ctx context.Context, world *rig.World) ([]figure, error) {
	m, err := startWithStandIn(ctx, world)
	if err != nil {
		return nil, err
	}
	recorded, err := m.record(ctx, pb.Agent_AGENT_CODEX)
	if err != nil {
		return nil, err
	}
	warm, err := m.warmLatency(ctx, "a stand-in that answers at once", recorded)
	return []figure{warm}, err
}

func measureCodexLatency(ctx context.Context, world *rig.World) ([]figure, error) {
	m, err := startMesh(ctx, world)
	if err != nil {
		return nil, err
	}
	recorded, err := m.record(ctx, pb.Agent_AGENT_CODEX)
	if err != nil {
		return nil, err
	}
	cold, err := latencyFigure("Codex, cold", coldRounds,
		func() (float64, error) {
			defer m.endAgents(ctx)
			return m.askOnce(ctx, pb.Agent_AGENT_CODEX)
		},
		func() (float64, error) {
			codex := &directCodex{recording: recorded}
			defer codex.close()
			return codex.ask(ctx, m.World)
		})
	if err != nil {
		return nil, err
	}
	warm, err := m.warmLatency(ctx, "Codex, warm", recorded)
	return []figure{cold, warm}, err
}

func (m *mesh) warmLatency(ctx context.Context, name string, recorded recording) (figure, error) {
	session, err := m.converse(ctx, pb.Agent_AGENT_CODEX)
	if err != nil {
		return figure{}, err
	}
	codex := &directCodex{recording: recorded}
	defer codex.close()
	return latencyFigure(name, warmRounds,
		func() (float64, error) { return session.ask(ctx, greeting) },
		func() (float64, error) { return codex.ask(ctx, m.World) })
}

func measureClaudeLatency(ctx context.Context, world *rig.World) ([]figure, error) {
	m, err := startMesh(ctx, world)
	if err != nil {
		return nil, err
	}
	recorded, err := m.record(ctx, pb.Agent_AGENT_CLAUDE)
	if err != nil {
		return nil, err
	}
	cold, err := latencyFigure("Claude Code, cold", coldRounds,
		func() (float64, error) {
			defer m.awaitNoAgents(ctx)
			return m.askOnce(ctx, pb.Agent_AGENT_CLAUDE)
		},
		func() (float64, error) {
			claude := &directClaude{recording: recorded}
			defer claude.close()
			return claude.ask(ctx, m.World, greeting)
		})
	if err != nil {
		return nil, err
	}

	session, err := m.converse(ctx, pb.Agent_AGENT_CLAUDE)
	if err != nil {
		return nil, err
	}
	defer m.endAgents(ctx)
	claude := &directClaude{recording: recorded}
	defer claude.close()
	resumed, err := latencyFigure("Claude Code, cold and resuming", coldRounds,
		func() (float64, error) {
			defer m.awaitNoAgents(ctx)
			return session.ask(ctx, greeting)
		},
		func() (float64, error) {
			defer claude.close()
			return claude.ask(ctx, m.World, greeting)
		})
	if err != nil {
		return nil, err
	}

	// Homebase keeps Claude's process between turns only while it has work.
	work := m.Model.Script(model.Step{Command: "sleep 600", Background: true})
	_, oursErr := session.ask(ctx, work)
	_, directErr := claude.ask(ctx, m.World, work)
	if err := errors.Join(oursErr, directErr); err != nil {
		return nil, err
	}
	warm, err := latencyFigure("Claude Code, warm", warmRounds,
		func() (float64, error) { return session.ask(ctx, greeting) },
		func() (float64, error) { return claude.ask(ctx, m.World, greeting) })
	m.endAgents(ctx) // Or the direct one would wait for its command.
	return []figure{cold, resumed, warm}, err
}

// A conversation is a session that is open in a client.
type conversation struct {
	*socket
	id string
}

func (m *mesh) converse(ctx context.Context, agent pb.Agent) (c conversation, err error) {
	if c.id, err = m.newSession(ctx, agent); err == nil {
		c.socket, err = m.watch(ctx, c.id)
	}
	return c, err
}

// ask plays a whole turn, and returns the milliseconds to its first text.
func (c conversation) ask(ctx context.Context, prompt string) (milliseconds float64, _ error) {
	time.Sleep(pause)
	start := time.Now()
	if err := c.submit(ctx, c.id, prompt); err != nil {
		return 0, err
	}
	err := c.followRun(ctx, func(seen change) {
		if milliseconds == 0 && seen.Upsert.AgentMessage != nil {
			milliseconds = millisecondsSince(start)
		}
	})
	if err == nil && milliseconds == 0 {
		err = errors.New("a turn had no text")
	}
	return milliseconds, err
}

func (m *mesh) askOnce(ctx context.Context, agent pb.Agent) (float64, error) {
	session, err := m.converse(ctx, agent)
	if err != nil {
		return 0, err
	}
	defer session.CloseNow()
	return session.ask(ctx, greeting)
}

// agents lists the agents' processes in the mesh's world.
func (m *mesh) agents() []int {
	return append(m.Find(m.Env["HOMEBASE_CODEX_BIN"]), m.Find(m.Env["HOMEBASE_CLAUDE_BIN"])...)
}

func (m *mesh) endAgents(ctx context.Context) {
	for _, pid := range m.agents() {
		_ = syscall.Kill(pid, syscall.SIGTERM) // It may be on its way out.
	}
	m.awaitNoAgents(ctx)
}

func (m *mesh) awaitNoAgents(ctx context.Context) {
	for len(m.agents()) > 0 && ctx.Err() == nil {
		time.Sleep(pause)
	}
}
