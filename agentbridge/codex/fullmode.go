package codex

import (
	"context"
	"reflect"
	"slices"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

// onlyElicitations is the approval policy of full mode. It refuses what "never" does,
// but under that Codex answers MCP servers' questions in the user's place.
func onlyElicitations() table {
	return table{"granular": table{
		"mcp_elicitations": true, "request_permissions": false, "rules": false, "sandbox_approval": false, "skill_approval": false,
	}}
}

func isOnlyElicitations(policy any) bool { return reflect.DeepEqual(policy, onlyElicitations()) }

// requirements are what an administrator allows. One that is nil allows everything.
type requirements struct {
	AllowedApprovalPolicies   []any
	AllowedSandboxModes       []string
	AllowedPermissionProfiles map[string]bool
}

// fullPolicy returns "never" where the requirements rule out a part of full mode. Codex
// would replace onlyElicitations with a policy that asks. And where it must keep a sandbox,
// it refuses to start under "never", but would run under the other with no way to write.
func (r requirements) fullPolicy() any {
	switch {
	case r.AllowedApprovalPolicies != nil && !slices.ContainsFunc(r.AllowedApprovalPolicies, isOnlyElicitations),
		r.AllowedSandboxModes != nil && !slices.Contains(r.AllowedSandboxModes, fullAccess),
		r.AllowedPermissionProfiles != nil && !r.AllowedPermissionProfiles[fullAccessProfile]:
		return "never"
	default:
		return onlyElicitations()
	}
}

// readRunConfig is readConfig with the requirements, which only full mode needs.
func (s *server) readRunConfig(ctx context.Context, spec *pb.RunSpec) (config, error) {
	own, err := s.readConfig(ctx, spec.GetTarget().GetWorkspace())
	if err != nil || spec.GetPermissionMode() != pb.PermissionMode_PERMISSION_MODE_FULL {
		return own, err
	}
	read, err := requirementsRead.call(ctx, s, nil)
	own.required = read.Requirements
	return own, err
}
