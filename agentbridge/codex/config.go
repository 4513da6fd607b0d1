package codex

import (
	"cmp"
	"context"
	"slices"

	"github.com/homebase/homebase/agentbridge/registry"
	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// A table is part of Codex's configuration, which is free-form.
type table = map[string]any

// A config is the part of Codex's own configuration that a run depends on.
type config struct {
	Model             string
	Effort            string `json:"model_reasoning_effort"`
	Summary           string `json:"model_reasoning_summary"`
	HideReasoning     bool   `json:"hide_agent_reasoning"`
	ServiceTier       string `json:"service_tier"`
	ApprovalPolicy    any    `json:"approval_policy"`
	ApprovalsReviewer string `json:"approvals_reviewer"`
	SandboxMode       string `json:"sandbox_mode"`
	WorkspaceWrite    struct {
		NetworkAccess bool     `json:"network_access"`
		WritableRoots []string `json:"writable_roots"`
		ExcludeTmp    bool     `json:"exclude_slash_tmp"`
		ExcludeTmpdir bool     `json:"exclude_tmpdir_env_var"`
	} `json:"sandbox_workspace_write"`

	// Permissions names the permission profile in force: one of PermissionProfiles, or
	// a built-in one, which starts with a colon.
	Permissions        string                       `json:"default_permissions"`
	PermissionProfiles map[string]permissionProfile `json:"permissions"`

	Features struct {
		FastMode        *bool `json:"fast_mode"`
		ToolElicitation *bool `json:"tool_call_mcp_elicitation"`
	}
	Projects map[string]struct {
		TrustLevel string `json:"trust_level"`
	}

	required requirements // set by readRunConfig
}

type permissionProfile struct {
	Extends string
	// Filesystem maps a path to a kind of access, or to such a map for the paths below it.
	Filesystem table
}

func (s *server) readConfig(ctx context.Context, workspace *pb.Workspace) (config, error) {
	var params configParams
	if loadsProject(workspace) {
		params.Cwd = new(api.WorkingDirectory(workspace))
	}
	read, err := configRead.call(ctx, s, params)
	return read.Config, err
}

// loadsProject holds unless there is something to block, because distrust also
// costs a project its AGENTS.md.
func loadsProject(workspace *pb.Workspace) bool {
	return !slices.ContainsFunc(workspace.GetBlockedSettings(), registry.Codex.ProjectSettings.InFolder)
}

// reasoningSummary returns the kind of summary to ask for. Left to itself, Codex asks most
// models for none, and their reasoning then has no text.
func (c config) reasoningSummary() string {
	if c.HideReasoning {
		return "none"
	}
	return cmp.Or(c.Summary, "auto")
}

// approvalPolicy returns the one that Codex's terminal would use in a workspace.
func (c config) approvalPolicy(workspace *pb.Workspace) any {
	switch {
	case c.ApprovalPolicy != nil:
		return c.ApprovalPolicy
	case c.distrusts(workspace), !loadsProject(workspace):
		return "untrusted"
	default:
		return "on-request"
	}
}

func (c config) distrusts(workspace *pb.Workspace) bool {
	for _, folder := range []string{api.WorkingDirectory(workspace), workspace.GetDirectory(), workspace.GetMainDirectory()} {
		if level := c.Projects[folder].TrustLevel; level != "" {
			return level == "untrusted"
		}
	}
	return false
}

// deniedReads returns what the user's permission profile keeps commands from reading.
func (c config) deniedReads() table {
	denied := table{}
	seen := map[string]bool{}
	for name := c.Permissions; name != "" && !seen[name]; name = c.PermissionProfiles[name].Extends {
		seen[name] = true
		addDenied(denied, c.PermissionProfiles[name].Filesystem)
	}
	return denied
}

func addDenied(denied, access table) {
	for path, kind := range access {
		if kind == "deny" || kind == "none" {
			denied[path] = "deny"
		}
		if below, nested := kind.(table); nested && denied[path] != "deny" {
			deniedBelow, found := denied[path].(table)
			if !found {
				deniedBelow = table{}
			}
			addDenied(deniedBelow, below)
			if len(deniedBelow) > 0 {
				denied[path] = deniedBelow
			}
		}
	}
}
