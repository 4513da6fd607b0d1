// Package mode says what a change of permission mode does to an agent's work, and what an
// answer does to its permissions.
package mode

import (
	"slices"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

// NotYetInForce is the notice for a mode that is on its way to the agent.
const NotYetInForce = "The new mode is not in force yet."

// Work is what a session's agent has going.
type Work struct {
	Run, Background bool
	// Mode is the one under which it goes on.
	Mode pb.PermissionMode
	// CanSwitch is set if the agent takes a new mode in the middle of its work.
	CanSwitch bool
}

// AppliesNow reports whether a mode must be put in force without waiting for the next run.
func (w Work) AppliesNow(wanted pb.PermissionMode) bool {
	// An agent that can switch is always told. It may be about to begin a run by itself,
	// or have taken a mode that a crash kept from being recorded.
	return w.CanSwitch || w.differs(wanted) && lowers(w.Mode, wanted)
}

// Loss says which work a mode would end, for a person. It returns "" if none.
func (w Work) Loss(wanted pb.PermissionMode) string {
	const cannot = "This agent cannot change its mode while it works, so "
	switch {
	case w.CanSwitch, !w.differs(wanted):
		return ""
	case !lowers(w.Mode, wanted) && w.Background:
		return cannot + "the next turn will end its background commands and subagents."
	case !lowers(w.Mode, wanted):
		return ""
	case w.Run && w.Background:
		return cannot + "this stops the turn, and ends its background commands and subagents."
	case w.Run:
		return cannot + "this stops the turn."
	default:
		return cannot + "this ends its background commands and subagents."
	}
}

// Notice says when a chosen mode will apply, for a person. It returns "" if it is in force.
func (w Work) Notice(chosen pb.PermissionMode) string {
	switch {
	case !w.differs(chosen):
		return ""
	case w.AppliesNow(chosen):
		return NotYetInForce
	case w.Background:
		return "The new mode applies from the next turn, which will end the background work."
	default:
		return "The new mode applies from the next turn."
	}
}

func (w Work) differs(mode pb.PermissionMode) bool { return (w.Run || w.Background) && mode != w.Mode }

// lowers reports whether a change may forbid something that was allowed. The agent's own
// default can be anything between the strictest mode and the most lenient.
func lowers(from, to pb.PermissionMode) bool {
	const strictest, mostLenient = pb.PermissionMode_PERMISSION_MODE_PLAN, pb.PermissionMode_PERMISSION_MODE_FULL
	switch {
	case from == strictest, to == mostLenient:
		return false
	case from == pb.PermissionMode_PERMISSION_MODE_AGENT_DEFAULT, to == pb.PermissionMode_PERMISSION_MODE_AGENT_DEFAULT:
		return true
	}
	order := []pb.PermissionMode{strictest, pb.PermissionMode_PERMISSION_MODE_ASK, pb.PermissionMode_PERMISSION_MODE_ACCEPT_EDITS, mostLenient}
	return slices.Index(order, to) < slices.Index(order, from)
}
