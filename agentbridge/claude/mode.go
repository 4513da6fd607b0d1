package claude

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
)

// Full mode is Claude's bypass mode, since only Claude can tell what the user's rules mean
// for a compound command. A process that was started in another mode cannot enter that.
// Until it ends, it gets acceptEdits with a rule that allows each of these tools whole, which
// Claude heeds after the user's rules and hooks and after all of its safety checks.
var fullModeTools = []string{"Bash", "Monitor", "Read", "Glob", "Grep", "Edit", "Write", "NotebookEdit", "WebFetch", "WebSearch", "Skill", "Agent"}

const (
	fullMode = pb.PermissionMode_PERMISSION_MODE_FULL
	planMode = pb.PermissionMode_PERMISSION_MODE_PLAN

	bypassMode = "bypassPermissions"
)

var errFullModeDisabled = agent.Refused(title, "full access is turned off, as by disableBypassPermissionsMode in its settings. Choose another mode.")

// permissionMode returns "" to leave the choice to Claude's settings.
func permissionMode(mode pb.PermissionMode) string {
	switch mode {
	case pb.PermissionMode_PERMISSION_MODE_AGENT_DEFAULT:
		return ""
	case planMode:
		return "plan"
	case pb.PermissionMode_PERMISSION_MODE_ACCEPT_EDITS:
		return "acceptEdits"
	case fullMode:
		return bypassMode
	default:
		return "default"
	}
}

// modeVariables lets root have full mode too, which Claude grants only with this variable.
func modeVariables(mode pb.PermissionMode) []string {
	if mode == fullMode && os.Geteuid() == 0 {
		return []string{"IS_SANDBOX=1"}
	}
	return nil
}

// allowedInFullMode reports whether Claude's bypass mode would certainly not have asked.
func (r controlRequest) allowedInFullMode() bool {
	if r.AskRule != nil || r.NeedsUser || r.DefaultToNo || r.AutoUnchecked || r.ToolName == planTool || r.ToolName == questionTool {
		return false
	}
	// No reason means a tool that no rule names. A compound command's reason may hide a rule.
	return r.ReasonType == "" || r.ReasonType == "safetyCheck" && r.Approvable
}

// check refuses settings that Claude has skipped, with the user's rules in them. Its own
// terminal stops to say so, and here it would go on silently.
func (s settings) check() error {
	for _, skipped := range s.Errors {
		if strings.Contains(filepath.Base(skipped.File), "settings") {
			return fault.RunFailed.Because(reason.SettingsInvalid, "%s would ignore %s, and any permission rules in it. Fix it first: %s",
				title, skipped.File, strings.TrimSpace(skipped.Path+" "+skipped.Message))
		}
	}
	return nil
}

// SwitchMode implements agent.ModeSwitcher.
func (a *Adapter) SwitchMode(ctx context.Context, sessionID string, mode pb.PermissionMode) error {
	c := a.conversationOf(sessionID)
	if c == nil {
		return nil
	}
	c.switching.Lock()
	defer c.switching.Unlock()
	// Its first turn has yet to read the mode, or its last has ended.
	if !c.modeSet || c.finished() {
		return nil
	}
	ctx, cancel := c.process.Patience(ctx, agent.StopTimeout)
	defer cancel()
	if err := c.setMode(ctx, mode); err != nil && !c.finished() {
		return err
	}
	return nil
}

// finished reports whether the process has no work and takes no more.
func (c *conversation) finished() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.dismissed && c.idle()
}

// adoptMode puts a run's mode in force, before its message is sent.
func (c *conversation) adoptMode(ctx context.Context, run *agent.Run) error {
	c.switching.Lock()
	defer c.switching.Unlock()
	return c.setMode(ctx, run.Mode())
}

// setMode needs c.switching held.
func (c *conversation) setMode(ctx context.Context, mode pb.PermissionMode) error {
	c.mu.Lock()
	launchedWith := !c.modeSet && c.spec.GetPermissionMode() == mode
	// Claude starts in another mode if its settings or its organization forbid that one.
	forbidden := c.settings.Effective.Permissions.DisableBypassPermissionsMode != "" || launchedWith && !c.canBypass
	if mode == fullMode && forbidden {
		c.mu.Unlock()
		return errFullModeDisabled
	}
	c.noteMode(mode) // First, so that we stop answering for the user at once.
	name, allowsAll := c.modeName(), c.imitatesBypass()
	c.mu.Unlock()

	// Not among the arguments, whose rules cannot be taken back.
	if allowsAll != c.allowsAll {
		var change ruleSettings
		if allowsAll {
			change.Permissions = &allowRules{fullModeTools}
		}
		if err := c.control(ctx, ownRequest{Subtype: "apply_flag_settings", Settings: change}, nil); err != nil {
			return err
		}
		c.allowsAll = allowsAll
	}
	c.modeSet = true
	if launchedWith {
		return nil
	}
	return c.control(ctx, ownRequest{Subtype: "set_permission_mode", Mode: name}, nil)
}

// The methods below need c.mu held.

func (c *conversation) noteMode(mode pb.PermissionMode) {
	if c.spec.GetPermissionMode() != mode {
		c.spec = proto.CloneOf(c.spec) // Tools that are running have the old one.
		c.spec.PermissionMode = mode
	}
}

func (c *conversation) imitatesBypass() bool {
	return c.spec.GetPermissionMode() == fullMode && !c.canBypass
}

// modeName returns Claude's name for the mode in force.
func (c *conversation) modeName() string {
	if c.imitatesBypass() {
		return "acceptEdits"
	}
	if name := permissionMode(c.spec.GetPermissionMode()); name != "" {
		return name
	}
	if c.ownMode != "" {
		return c.ownMode
	}
	// Claude takes the more lenient ones only from some of its settings, and only at its start.
	if own := c.settings.Effective.Permissions.DefaultMode; slices.Contains([]string{"plan", "dontAsk", "acceptEdits"}, own) {
		return own
	}
	return "default"
}

// leavePlan returns the mode in which an approved plan is carried out. Left to itself,
// Claude would go back to whichever it had before the plan.
func (c *conversation) leavePlan() string {
	if c.spec.GetPermissionMode() == planMode {
		c.noteMode(pb.PermissionMode_PERMISSION_MODE_ASK)
	}
	if name := c.modeName(); name != "plan" {
		return name
	}
	return "default"
}
