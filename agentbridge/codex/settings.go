package codex

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/agentbridge/child"
	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

const (
	readOnly       = "read-only"
	workspaceWrite = "workspace-write"
	fullAccess     = "danger-full-access"
)

// A config is the part of Codex's own configuration that a run depends on.
type config struct {
	Model             string
	Effort            any    `json:"model_reasoning_effort"`
	ApprovalPolicy    any    `json:"approval_policy"`
	ApprovalsReviewer string `json:"approvals_reviewer"`
	SandboxMode       string `json:"sandbox_mode"`
	Profile           string `json:"default_permissions"`
	WorkspaceWrite    struct {
		NetworkAccess bool     `json:"network_access"`
		WritableRoots []string `json:"writable_roots"`
		ExcludeTmp    bool     `json:"exclude_slash_tmp"`
		ExcludeTmpdir bool     `json:"exclude_tmpdir_env_var"`
	} `json:"sandbox_workspace_write"`
}

func (s *server) readConfig(ctx context.Context, workspace *pb.Workspace) (config, error) {
	params := object{}
	if loadsProject(workspace) {
		params["cwd"] = api.WorkingDirectory(workspace)
	}
	var reply struct{ Config config }
	err := s.call(ctx, "config/read", params, &reply)
	return reply.Config, err
}

// loadsProject holds unless there is something to block, because distrust also
// costs a project its AGENTS.md.
func loadsProject(workspace *pb.Workspace) bool {
	return !slices.ContainsFunc(workspace.GetBlockedSettings(), func(path string) bool {
		return filepath.Base(filepath.Dir(path)) == ".codex"
	})
}

// threadSettings returns what a thread is started or resumed with. It leaves
// nothing to Codex, which would keep what the thread had before.
func threadSettings(spec *pb.Turn, own config, private []string, mark string) object {
	// Told nothing, Codex would trust the project and save that in the user's
	// configuration.
	workspace, trust := spec.GetSeat().GetWorkspace(), object{"trust_level": "untrusted"}
	if loadsProject(workspace) {
		trust["trust_level"] = "trusted"
	}
	// Codex prefers a folder's own entry to its repository's.
	projects := object{workspace.GetMainDirectory(): trust}
	for _, folder := range api.Subfolders(workspace) {
		projects[filepath.Join(workspace.GetDirectory(), folder)] = trust
	}
	overrides := object{
		"projects": projects,
		// The user's policy may keep commands from inheriting it.
		"shell_environment_policy.set." + child.MarkVariable: mark,
		// Codex keeps its lock on a thread until it unloads it. With no delay at all, a
		// resume with new settings would meet a thread that is closing.
		"thread_unload_delay_secs": 1,
	}
	settings := object{"cwd": api.WorkingDirectory(workspace), "config": overrides, "approvalsReviewer": "user"}

	sandbox, profile, asks := workspaceWrite, "", false
	switch spec.GetPermissionMode() {
	case pb.PermissionMode_PERMISSION_MODE_PLAN:
		settings["approvalPolicy"], sandbox = "on-request", readOnly
	case pb.PermissionMode_PERMISSION_MODE_ACCEPT_EDITS:
		settings["approvalPolicy"] = "on-request"
	case pb.PermissionMode_PERMISSION_MODE_FULL:
		settings["approvalPolicy"], sandbox = "never", fullAccess
	case pb.PermissionMode_PERMISSION_MODE_AGENT_DEFAULT:
		settings["approvalPolicy"], settings["approvalsReviewer"] = own.ApprovalPolicy, cmp.Or(own.ApprovalsReviewer, "user")
		if own.ApprovalPolicy == nil {
			settings["approvalPolicy"] = "on-request"
		}
		sandbox, profile = cmp.Or(own.SandboxMode, workspaceWrite), own.Profile
	default:
		settings["approvalPolicy"], asks = "untrusted", true
	}

	// Codex's plain sandbox connects to nothing, which keeps commands out of the
	// mesh unless they can write to its folders. Otherwise those must be hidden.
	// That is not done always, because no approval lifts such a sandbox wholly.
	//
	// Asking needs it too. In the plain sandbox, Codex would take one yes as leave
	// to run a command that fails there a second time, with no sandbox.
	networked := asks || own.WorkspaceWrite.NetworkAccess
	exposed := holdsAny(append([]string{workspace.GetDirectory()}, own.WorkspaceWrite.WritableRoots...), private)
	switch {
	case profile == ":"+fullAccess:
		settings["sandbox"] = fullAccess
	case profile != "":
		settings["permissions"], overrides["permissions.homebase"] = "homebase", hiding(private, profile, object{})
	case sandbox == workspaceWrite && (networked || exposed):
		access := own.workspaceAccess()
		if asks && workspace.GetSubfolder() != "" {
			// Each command is approved, and a build in a subfolder often writes above it.
			access[workspace.GetDirectory()] = "write"
		}
		permissions := hiding(private, ":workspace", access)
		permissions["network"] = object{"enabled": networked}
		settings["permissions"], overrides["permissions.homebase"] = "homebase", permissions
	default:
		// The project's own configuration must not turn it on behind this check.
		settings["sandbox"], overrides["sandbox_workspace_write.network_access"] = sandbox, false
	}
	return settings
}

// reviewSettings is threadSettings for a review, which takes all from its thread. A
// reviewer never asks, so where the user expects to be asked it may only read.
func reviewSettings(spec *pb.Turn, own config, private []string, mark string) object {
	if mode := spec.GetPermissionMode(); mode != pb.PermissionMode_PERMISSION_MODE_FULL && mode != pb.PermissionMode_PERMISSION_MODE_ACCEPT_EDITS {
		spec = proto.CloneOf(spec)
		spec.PermissionMode = pb.PermissionMode_PERMISSION_MODE_PLAN
	}
	settings := threadSettings(spec, own, private, mark)
	if spec.GetModel() != "" {
		settings["model"] = spec.GetModel()
	}
	return settings
}

// hiding returns a permission profile in which some folders cannot be read.
func hiding(folders []string, base string, access object) object {
	for _, folder := range folders {
		access[folder] = "deny"
	}
	return object{"extends": base, "filesystem": access}
}

// workspaceAccess carries the user's choices for the plain sandbox into a profile.
func (c config) workspaceAccess() object {
	access := object{}
	for _, folder := range c.WorkspaceWrite.WritableRoots {
		access[folder] = "write"
	}
	if c.WorkspaceWrite.ExcludeTmp {
		access[":slash_tmp"] = "read"
	}
	if c.WorkspaceWrite.ExcludeTmpdir {
		access[":tmpdir"] = "read"
	}
	return access
}

func holdsAny(roots, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		folder, _ = filepath.EvalSymlinks(folder)
		return slices.ContainsFunc(roots, func(root string) bool {
			inside, err := filepath.Rel(root, folder)
			return err == nil && filepath.IsLocal(inside)
		})
	})
}

func turnSettings(spec *pb.Turn, own config, th *thread) object {
	mode, effort := "default", own.Effort
	if spec.GetPermissionMode() == pb.PermissionMode_PERMISSION_MODE_PLAN {
		mode = "plan"
	}
	if spec.GetReasoningEffort() != "" {
		effort = spec.GetReasoningEffort()
	}
	params := object{
		"clientUserMessageId": spec.GetMessageId(),
		"collaborationMode": object{"mode": mode, "settings": object{
			"model": cmp.Or(spec.GetModel(), own.Model, th.model), "reasoning_effort": effort,
		}},
	}
	if spec.GetSpeedMode() == pb.SpeedMode_SPEED_MODE_FAST {
		params["serviceTierForTurn"] = "priority"
	}
	return params
}
