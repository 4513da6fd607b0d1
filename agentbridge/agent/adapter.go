// Package agent is what agentbridge asks of an agent's adapter, and what it
// gives the adapter to report with.
package agent

import (
	"context"
	"errors"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
)

const (
	// StopTimeout is how long an agent gets to stop a run before it is killed.
	StopTimeout = 8 * time.Second
	// startTimeout is how long an agent gets to be ready for a message.
	startTimeout = 2 * time.Minute
)

// An Adapter drives one kind of agent. Its methods may be called concurrently, but a
// session has one run at a time. It may also be a MessageFinder, a Releaser, a
// ModeSwitcher and a History.
type Adapter interface {
	// Inspect fills in as much of the status as it can learn without a prompt. Its
	// error says why the agent cannot be used.
	Inspect(ctx context.Context, target *pb.AgentTarget, status *pb.AgentStatus) error

	// Commands lists the slash commands and skills in a target, without Clear.
	Commands(ctx context.Context, target *pb.AgentTarget) ([]*pb.SlashCommand, error)

	// Run delivers a message and returns when the agent has ended its work on it. It
	// calls run.Bind before it sends the message and run.Delivered once the agent has
	// it, and passes on run.Steers. When the context ends, it stops the agent's work
	// with its commands, within StopTimeout or by force.
	Run(ctx context.Context, spec *pb.RunSpec, run *Run) error

	// EndSession ends the background work of a session that has no run.
	EndSession(ctx context.Context, sessionID string)
}

// A MessageFinder can tell what became of a message that its agent never confirmed.
// Without one such a message is uncertain, and only the user may send it again.
type MessageFinder interface {
	// HasMessage reports whether the spec's message is in the agent's own history.
	HasMessage(ctx context.Context, spec *pb.RunSpec) (bool, error)
}

// A Releaser can hand a conversation to the agent's own interface. Without one, the
// user is told that it cannot be done.
type Releaser interface {
	// Release returns once no process of ours can write to an idle conversation, and
	// says how to open it.
	Release(ctx context.Context, sessionID string, target *pb.AgentTarget, conversationID string) (*pb.Launch, error)
}

// A ModeSwitcher is an Adapter with CAPABILITY_SWITCH_MODE. It reads a run's mode with
// Run.Mode, after the point from which SwitchMode would find the run.
type ModeSwitcher interface {
	// SwitchMode returns once all of a session's work goes on under a mode.
	SwitchMode(ctx context.Context, sessionID string, mode pb.PermissionMode) error
}

// Prepare runs the steps before a message is sent, and gives up on an agent that
// hangs in them. Once the message is sent, only the user can tell slow from hung.
func Prepare(ctx context.Context, title string, steps func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	err := steps(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		return fault.RunFailed.Because(reason.AgentUnresponsive, "%s was not ready after %s.", title, startTimeout)
	}
	return err
}
