package agentbridge

import (
	"context"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/wait"
)

var errModeLowered = fault.Canceled.Because(reason.ModeLowered,
	"The turn was stopped because its permission mode was lowered, and this agent cannot change its mode within a turn.")

// setMode returns once none of a session's work goes on under another mode.
func (r *runner) setMode(ctx context.Context, adapter agent.Adapter, change *pb.SetModeRequest) error {
	restore := r.Lift()
	defer restore()
	sessionID := change.GetSessionId()
	release := r.holdRuns(sessionID)
	defer release()
	outdated := r.chooseMode(change)

	cause := errModeLowered
	if switcher, ok := adapter.(agent.ModeSwitcher); ok {
		err := switcher.SwitchMode(ctx, sessionID, change.GetPermissionMode())
		if err == nil {
			return nil
		}
		cause = fault.Canceled.Because(reason.ModeRefused, "The turn was stopped because the agent did not take the new mode. %s", fault.From(err).Message)
	}
	for {
		if err := r.stopAll(ctx, cause, outdated...); err != nil {
			return err
		}
		adapter.EndSession(ctx, sessionID)
		// The agent may have begun a run by itself meanwhile.
		outdated = r.chooseMode(change)
		if len(outdated) == 0 {
			return nil
		}
	}
}

// holdRuns has a session's new runs wait, so that they are not ended with its old work.
func (r *runner) holdRuns(sessionID string) (release func()) {
	changed := make(chan struct{})
	r.modeChanges.Store(sessionID, changed)
	return func() {
		r.modeChanges.CompareAndDelete(sessionID, changed)
		close(changed)
	}
}

func (r *runner) awaitModeChange(ctx context.Context, sessionID string) error {
	if changed, changing := r.modeChanges.Load(sessionID); changing {
		return wait.For(ctx, changed.(chan struct{}))
	}
	return nil
}

// chooseMode gives a session's runs a mode, and returns those that had another.
func (r *runner) chooseMode(change *pb.SetModeRequest) (outdated []*activeRun) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if runID := change.GetRunId(); runID != "" && !r.knows(runID) {
		r.earlyModes[runID] = change.GetPermissionMode()
	}
	for _, active := range r.runsOf(change.GetSessionId()) {
		if active.Mode() != change.GetPermissionMode() {
			active.SetMode(change.GetPermissionMode())
			outdated = append(outdated, active)
		}
	}
	return outdated
}
