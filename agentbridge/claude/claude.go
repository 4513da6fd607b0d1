// Package claude drives Claude Code through its stream-json protocol. A session
// has a process only while Claude has work.
package claude

import (
	"cmp"
	"context"
	"log/slog"
	"path/filepath"
	"sync"

	"github.com/google/uuid"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/child"
	"github.com/homebase/homebase/agentbridge/tools"
	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/home"
)

const title = "Claude Code"

var program = child.Program{
	Title: title, Name: "claude", Variable: "HOMEBASE_CLAUDE_BIN", Install: "npm install -g @anthropic-ai/claude-code",
	ProfileVariable: "CLAUDE_CONFIG_DIR", Tested: "2.1.358",
}

// Survey finds Claude Code without an adapter.
func Survey(ctx context.Context) *pb.AgentStatus { return program.Survey(ctx, pb.Agent_AGENT_CLAUDE) }

var errSignedOut = agent.SignedOut(title, "claude")

// An Adapter implements agent.Adapter.
type Adapter struct {
	launcher      *child.Launcher
	tools         *tools.Catalogue
	attachments   string
	conversations sync.Map // *conversation, by session
}

var _ agent.Adapter = (*Adapter)(nil)

// New returns an adapter that starts its processes with launcher.
func New(launcher *child.Launcher, catalogue *tools.Catalogue, dir home.Dir) *Adapter {
	return &Adapter{launcher: launcher, tools: catalogue, attachments: dir.Attachments()}
}

// Capabilities implements agent.Adapter.
func (*Adapter) Capabilities() []pb.Capability {
	return []pb.Capability{pb.Capability_CAPABILITY_ATTACHMENTS, pb.Capability_CAPABILITY_STEER}
}

// Run implements agent.Adapter.
func (a *Adapter) Run(ctx context.Context, spec *pb.Turn, run *agent.Run) error {
	if command, _, _ := api.SlashCommand(spec.GetText()); needsTerminal(command) {
		run.Delivered() // Sending it again would do no good.
		return agent.TerminalOnly(title, command)
	}
	message, err := userMessage(spec)
	if err != nil {
		return err
	}
	t := newTurn(spec, run)
	var c *conversation
	err = agent.Prepare(ctx, title, func(ctx context.Context) (err error) {
		if c, err = a.reuse(ctx, t); c == nil && err == nil {
			c, err = a.start(ctx, t)
		}
		if err != nil {
			return err
		}
		return run.Bind(ctx, spec, c.threadID)
	})
	if err != nil {
		if c != nil {
			c.abandon(t)
		}
		return err
	}
	c.send(t, message)
	return c.await(ctx, t)
}

// EndSession implements agent.Adapter.
func (a *Adapter) EndSession(ctx context.Context, sessionID string) {
	if found, ok := a.conversations.Load(sessionID); ok {
		c := found.(*conversation)
		c.process.Kill()
		_ = c.awaitClosed(ctx) // Its next turn waits too.
	}
}

// reuse returns the session's process if background work has kept it alive.
// Otherwise it returns nil, once no process is writing the transcript.
func (a *Adapter) reuse(ctx context.Context, t *turn) (*conversation, error) {
	found, ok := a.conversations.Load(t.spec.GetSessionId())
	if !ok {
		return nil, nil
	}
	c := found.(*conversation)
	if previous, ok := c.reserve(t); ok {
		return c, c.reconfigure(ctx, previous, t.spec)
	}
	return nil, c.awaitClosed(ctx)
}

func (a *Adapter) start(ctx context.Context, t *turn) (*conversation, error) {
	spec := t.spec
	threadID := cmp.Or(spec.GetAgentThreadId(), uuid.NewString())
	transcript, err := findTranscript(spec.GetSeat(), threadID)
	if err != nil {
		return nil, err
	}
	if transcript == "" && spec.GetHasHistory() {
		threadID = uuid.NewString() // Claude deletes transcripts after a while.
	}
	if openElsewhere(spec.GetSeat(), threadID) {
		return nil, agent.InUse(title)
	}
	process, err := a.launcher.Start(program, spec.GetSeat(), []string{eagerFlush},
		runArguments(spec, threadID, transcript != "", filepath.Join(a.attachments, spec.GetSessionId()))...)
	if err != nil {
		return nil, err
	}

	c := newConversation(process, t)
	c.threadID, c.tools = threadID, a.tools
	a.conversations.Store(spec.GetSessionId(), c)
	c.folder, err = watchTasks(spec.GetSeat().GetWorkspace().GetDirectory(), threadID, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.attachOnly()
	})
	if err != nil {
		slog.WarnContext(ctx, "cannot watch Claude's command output", "error", err)
	}
	go func() {
		c.read()
		a.conversations.CompareAndDelete(spec.GetSessionId(), c)
	}()
	// Unless told that we stop tasks one by one, an interrupt would end every subagent.
	_, err = c.initialize(ctx, object{"sdkMcpServers": []string{toolServer}, "perTaskStopAffordance": true})
	return c, err
}
