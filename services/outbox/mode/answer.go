package mode

import (
	"slices"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

// Permissions are what a session's agent may do without asking.
type Permissions struct {
	// Chosen is the session's mode, and Working the one under which its work goes on.
	Chosen, Working pb.PermissionMode
	// Rules are what the user has allowed for good.
	Rules []string
}

// After returns the permissions that an answered request leaves.
func (p Permissions) After(request *pb.Request) Permissions {
	decision := request.GetDecision()
	if decision != pb.Decision_DECISION_ALLOW && decision != pb.Decision_DECISION_ALLOW_ALWAYS {
		return p
	}
	if request.GetPlan() != nil {
		p.Chosen = afterPlan(p.Chosen)
		p.Working = afterPlan(p.Working)
	}
	if decision == pb.Decision_DECISION_ALLOW_ALWAYS {
		for _, rule := range request.GetAlwaysRules() {
			if !slices.Contains(p.Rules, rule) {
				p.Rules = append(slices.Clip(p.Rules), rule)
			}
		}
	}
	return p
}

// afterPlan follows the agents, which carry an approved plan out in ask mode.
func afterPlan(current pb.PermissionMode) pb.PermissionMode {
	if current == pb.PermissionMode_PERMISSION_MODE_PLAN {
		return pb.PermissionMode_PERMISSION_MODE_ASK
	}
	return current
}
