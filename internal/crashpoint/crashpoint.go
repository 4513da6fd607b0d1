// Package crashpoint names the moments before and after each durable step, at which
// the crash suite can hold a process. Without the build tag "crashpoints" they
// compile to nothing.
package crashpoint

import (
	"context"
	"net"
	"os"
	"path/filepath"
)

// Variable names a folder of traps. A trap is a Unix socket with a point's name.
const Variable = "HOMEBASE_CRASH_POINTS"

// A Step is the name of a process, a dot, and something that it does.
type Step string

// The steps.
const (
	CreateSession Step = "outbox.createSession"
	Submit        Step = "outbox.submit"
	Dispatch      Step = "outbox.dispatch"
	StartRun      Step = "outbox.startRun"
	StoreEvents   Step = "outbox.storeEvents"
	BeginEpoch    Step = "outbox.beginEpoch"
	SettleOutput  Step = "outbox.settleOutput"
	DeleteSession Step = "outbox.deleteSession"
	EraseRows     Step = "outbox.eraseRows"
	ScrubSessions Step = "outbox.scrub"
	ConfirmDelete Step = "outbox.confirmDelete"

	Spawn      Step = "agentbridge.spawn"
	BindThread Step = "agentbridge.bindThread"

	WriteOutput      Step = "artifacts.writeOutput"
	ConfirmOutput    Step = "artifacts.confirmOutput"
	FinishOutput     Step = "artifacts.finishOutput"
	WriteChunk       Step = "artifacts.writeChunk"
	FinishAttachment Step = "artifacts.finishAttachment"
	PinAttachments   Step = "artifacts.pinAttachments"
	DeleteArtifacts  Step = "artifacts.deleteArtifacts"
	ScrubArtifacts   Step = "artifacts.scrub"

	OpenClaim   Step = "gateway.openClaim"
	SettleClaim Step = "gateway.settleClaim"
	EraseClaims Step = "gateway.eraseClaims"
	Invite      Step = "gateway.invite"
	Pair        Step = "gateway.pair"
	Revoke      Step = "gateway.revoke"
)

// Steps returns them all.
func Steps() []Step {
	return []Step{
		CreateSession, Submit, Dispatch, StartRun, StoreEvents, BeginEpoch, SettleOutput, DeleteSession, EraseRows, ScrubSessions, ConfirmDelete,
		Spawn, BindThread,
		WriteOutput, ConfirmOutput, FinishOutput, WriteChunk, FinishAttachment, PinAttachments, DeleteArtifacts, ScrubArtifacts,
		OpenClaim, SettleClaim, EraseClaims, Invite, Pair, Revoke,
	}
}

// Before returns the name of the point before a step.
func (s Step) Before() string { return string(s) + ".before" }

// After returns the name of the point after it.
func (s Step) After() string { return string(s) + ".after" }

// Before marks the point at which a step has not begun.
func Before(step Step) {
	if enabled {
		reach(step.Before())
	}
}

// After marks the point at which a step is over and nobody has been told.
func After(step Step) {
	if enabled {
		reach(step.After())
	}
}

// reach waits until the point's trap, if it has one, hangs up.
func reach(point string) {
	folder := os.Getenv(Variable)
	if folder == "" {
		return
	}
	if trap, err := new(net.Dialer).DialContext(context.Background(), "unix", filepath.Join(folder, point)); err == nil {
		defer trap.Close()
		_, _ = trap.Read(make([]byte, 1))
	}
}
