package codex

import (
	"cmp"
	"path/filepath"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/proc"
)

// chooseSettings leaves nothing to Codex, which would keep what the thread had before.
func chooseSettings(t *turn, own config, secret secrets, mark string) threadSettings {
	mode, workspace := t.spec.GetPermissionMode(), t.spec.GetTarget().GetWorkspace()
	// Told nothing, Codex would trust the project and save that in the user's
	// configuration.
	trust := table{"trust_level": "untrusted"}
	if loadsProject(workspace) {
		trust["trust_level"] = "trusted"
	}
	// Codex prefers a folder's own entry to its repository's.
	projects := table{workspace.GetMainDirectory(): trust}
	for _, folder := range api.Subfolders(workspace) {
		projects[filepath.Join(workspace.GetDirectory(), folder)] = trust
	}
	settings := threadSettings{Cwd: api.WorkingDirectory(workspace), ApprovalPolicy: "untrusted", ApprovalsReviewer: "user", Config: table{
		"projects": projects,
		// The user's policy may keep commands from inheriting it.
		"shell_environment_policy.set." + proc.MarkVariable: mark,
		// Codex keeps its lock on a thread until it unloads it. With no delay at all, a
		// resume with new settings would meet a thread that is closing.
		"thread_unload_delay_secs": 1,
	}}
	if t.kind == reviewTurn {
		// A review takes all from its thread. A reviewer never asks, so where the user
		// expects to be asked it may only read.
		settings.Model = t.spec.GetModel()
		if mode != pb.PermissionMode_PERMISSION_MODE_FULL && mode != pb.PermissionMode_PERMISSION_MODE_ACCEPT_EDITS {
			mode = pb.PermissionMode_PERMISSION_MODE_PLAN
		}
	}
	switch mode {
	case pb.PermissionMode_PERMISSION_MODE_PLAN, pb.PermissionMode_PERMISSION_MODE_ACCEPT_EDITS:
		settings.ApprovalPolicy = "on-request"
	case pb.PermissionMode_PERMISSION_MODE_FULL:
		settings.ApprovalPolicy = own.required.fullPolicy()
		if enabled := own.Features.ToolElicitation; enabled != nil && !*enabled {
			// Codex would ask about an MCP tool as the model asks a question, which only the user answers.
			settings.Config["features.tool_call_mcp_elicitation"] = true
		}
	case pb.PermissionMode_PERMISSION_MODE_AGENT_DEFAULT:
		settings.ApprovalPolicy = own.approvalPolicy(workspace)
		settings.ApprovalsReviewer = cmp.Or(own.ApprovalsReviewer, "user")
	}

	box := chooseSandbox(mode, workspace, own, secret)
	box.addTo(&settings)
	settings.advice = box.advice(chooseSandbox(pb.PermissionMode_PERMISSION_MODE_ACCEPT_EDITS, workspace, own, secret))
	return settings
}

func chooseMode(spec *pb.RunSpec, own config, threadModel string) collaborationMode {
	chosen := collaborationMode{Mode: "default"}
	if spec.GetPermissionMode() == pb.PermissionMode_PERMISSION_MODE_PLAN {
		chosen.Mode = "plan"
	}
	chosen.Settings.Model = cmp.Or(spec.GetModel(), own.Model, threadModel)
	if effort := cmp.Or(spec.GetReasoningEffort(), own.Effort); effort != "" {
		chosen.Settings.Effort = &effort
	}
	return chosen
}
