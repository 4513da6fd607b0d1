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
	"github.com/homebase/homebase/agentbridge/payer"
	"github.com/homebase/homebase/agentbridge/registry"
	"github.com/homebase/homebase/agentbridge/tools"
	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/home"
)

var (
	program      = child.Program(registry.Claude.Program)
	title        = program.Title
	configFolder = registry.Claude.ConfigFolder
)

var (
	errSignedOut = agent.SignedOut(title, program.Name)
	errUnsaved   = fault.RunFailed.Because(reason.HistoryUnsaved, "%s could not save the last turn, because its disk is full. Free some space, then send this again.", title)
)

// An Adapter implements agent.Adapter and all of its optional interfaces.
type Adapter struct {
	History
	launcher      *child.Launcher
	tools         *tools.Server
	attachments   string
	conversations sync.Map // *conversation, by session
	payer         *payer.Chooser
	// restoreKey is the path of a script that gives commands the key that Claude is not to see.
	restoreKey string
}

// New returns an adapter that starts its processes with launcher.
func New(launcher *child.Launcher, toolServer *tools.Server, dir home.Dir) *Adapter {
	a := &Adapter{History: NewHistory(), launcher: launcher, tools: toolServer, attachments: dir.Attachments(), restoreKey: dir.Data("claude-commands.sh")}
	a.payer = &payer.Chooser{Agent: registry.Claude, Hide: a.hideCredentials, Stores: credentialStores, Ask: a.hasSignIn}
	return a
}

// conversationOf returns nil if a session has no process.
func (a *Adapter) conversationOf(sessionID string) *conversation {
	found, _ := a.conversations.Load(sessionID)
	c, _ := found.(*conversation)
	return c
}

// Run implements agent.Adapter.
func (a *Adapter) Run(ctx context.Context, spec *pb.RunSpec, run *agent.Run) error {
	if command, _, _ := api.SlashCommand(spec.GetText()); needsTerminal(command) {
		run.Delivered() // Sending it again would do no good.
		return agent.TerminalOnly(title, command)
	}
	message, err := newUserMessage(spec)
	if err != nil {
		return err
	}
	t := newTurn(spec, run)
	var c *conversation
	err = agent.Prepare(ctx, title, func(ctx context.Context) (err error) {
		c, err = a.reuse(ctx, t)
		if c == nil && err == nil {
			c, err = a.start(ctx, t)
		}
		if err != nil {
			return err
		}
		if err := c.adoptMode(ctx, run); err != nil {
			return err
		}
		return run.Bind(ctx, spec, c.id)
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
	if c := a.conversationOf(sessionID); c != nil {
		c.process.Kill()
		if c.awaitClosed(ctx) == nil { // If not, its next turn waits too.
			a.conversations.CompareAndDelete(sessionID, c)
		}
	}
}

// reuse returns the session's process if background work has kept it alive.
// Otherwise it returns nil, once no process is writing the transcript.
func (a *Adapter) reuse(ctx context.Context, t *turn) (*conversation, error) {
	c := a.conversationOf(t.spec.GetSessionId())
	if c == nil {
		return nil, nil
	}
	if previous, ok := c.reserve(t); ok {
		return c, c.reconfigure(ctx, previous, t.spec)
	}
	if err := c.awaitClosed(ctx); err != nil {
		return nil, err
	}
	a.conversations.CompareAndDelete(t.spec.GetSessionId(), c)
	if _, _, isCommand := api.SlashCommand(t.spec.GetText()); c.unsaved && t.spec.GetRecap() == "" && !isCommand {
		return nil, errUnsaved // The turn left outbox before the loss was known there.
	}
	return nil, nil
}

func (a *Adapter) start(ctx context.Context, t *turn) (*conversation, error) {
	spec := t.spec
	conversationID := cmp.Or(spec.GetAgentThreadId(), uuid.NewString())
	transcript, err := findTranscript(spec.GetTarget(), conversationID)
	if err != nil {
		return nil, err
	}
	if transcript == "" && spec.GetHasHistory() {
		conversationID = uuid.NewString() // Claude deletes transcripts after a while.
	}
	if openElsewhere(spec.GetTarget(), conversationID) {
		return nil, agent.InUse(title)
	}
	target, err := a.payingTarget(ctx, spec.GetTarget())
	if err != nil {
		return nil, err
	}
	tokens := startTally(transcript) // Before Claude writes to it.
	variables := append(modeVariables(spec.GetPermissionMode()), eagerFlush, tempVariable+"="+thisSystem.tempFolder())
	process, err := a.launcher.Start(program, target, variables,
		runArguments(spec, conversationID, transcript != "", filepath.Join(a.attachments, spec.GetSessionId()))...)
	if err != nil {
		return nil, err
	}

	c := newConversation(process, t)
	c.id = conversationID
	c.tools = a.tools
	c.tokens = tokens
	a.conversations.Store(spec.GetSessionId(), c)
	go func() {
		c.read()
		if !c.unsaved { // Or the next turn must learn of it.
			a.conversations.CompareAndDelete(spec.GetSessionId(), c)
		}
	}()
	hello, err := c.initialize(ctx)
	if err != nil {
		a.payer.Forget(spec.GetTarget()) // It may have been signed out.
		return c, err
	}
	own, err := c.readSettings(ctx)
	if err != nil {
		return c, err
	}
	if target != spec.GetTarget() {
		if err := a.checkServer(ctx, spec.GetTarget(), hello.Account, own); err != nil {
			return c, err
		}
	}
	temp := cmp.Or(own.Effective.Env.TempFolder, thisSystem.tempFolder())
	if err := c.watchOutput(thisSystem.tasksFolder(temp, api.WorkingDirectory(spec.GetTarget().GetWorkspace()), conversationID)); err != nil {
		slog.WarnContext(ctx, "cannot watch Claude's command output", "error", err)
	}
	return c, nil
}
