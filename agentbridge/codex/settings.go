package codex

import (
	"cmp"
	"path/filepath"

	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/agentbridge/child"
	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// settings are what a thread is loaded with.
type settings struct {
	params object // of its start or resume
	advice string // for a command that its sandbox has stopped
}

// threadSettings leaves nothing to Codex, which would keep what the thread had before.
func threadSettings(spec *pb.RunSpec, own config, secret secrets, mark string) settings {
	// Told nothing, Codex would trust the project and save that in the user's
	// configuration.
	workspace, trust := spec.GetTarget().GetWorkspace(), object{"trust_level": "untrusted"}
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
	params := object{"cwd": api.WorkingDirectory(workspace), "config": overrides, "approvalsReviewer": "user"}

	mode := spec.GetPermissionMode()
	switch mode {
	case pb.PermissionMode_PERMISSION_MODE_PLAN, pb.PermissionMode_PERMISSION_MODE_ACCEPT_EDITS:
		params["approvalPolicy"] = "on-request"
	case pb.PermissionMode_PERMISSION_MODE_FULL:
		params["approvalPolicy"] = "never"
	case pb.PermissionMode_PERMISSION_MODE_AGENT_DEFAULT:
		params["approvalPolicy"] = own.approvalPolicy(workspace)
		params["approvalsReviewer"] = cmp.Or(own.ApprovalsReviewer, "user")
	default:
		params["approvalPolicy"] = "untrusted"
	}

	box := chooseSandbox(mode, workspace, own, secret)
	box.apply(params, overrides)
	alternative := chooseSandbox(pb.PermissionMode_PERMISSION_MODE_ACCEPT_EDITS, workspace, own, secret)
	return settings{params, box.advice(alternative)}
}

// reviewSettings is threadSettings for a review, which takes all from its thread. A
// reviewer never asks, so where the user expects to be asked it may only read.
func reviewSettings(spec *pb.RunSpec, own config, secret secrets, mark string) settings {
	if mode := spec.GetPermissionMode(); mode != pb.PermissionMode_PERMISSION_MODE_FULL && mode != pb.PermissionMode_PERMISSION_MODE_ACCEPT_EDITS {
		spec = proto.CloneOf(spec)
		spec.PermissionMode = pb.PermissionMode_PERMISSION_MODE_PLAN
	}
	chosen := threadSettings(spec, own, secret, mark)
	if spec.GetModel() != "" {
		chosen.params["model"] = spec.GetModel()
	}
	return chosen
}

func turnSettings(spec *pb.RunSpec, own config, th *thread) object {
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
