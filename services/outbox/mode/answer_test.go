package mode_test

import (
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/outbox/mode"
	"github.com/homebase/homebase/test/expect"
)

func TestPermissionsAfterAnAnswer(t *testing.T) {
	const planning, asking, anything = pb.PermissionMode_PERMISSION_MODE_PLAN, pb.PermissionMode_PERMISSION_MODE_ASK, pb.PermissionMode_PERMISSION_MODE_FULL
	answered := func(decision pb.Decision, isPlan bool, rules ...string) *pb.Request {
		request := &pb.Request{Decision: decision, AlwaysRules: rules}
		if isPlan {
			request.Subject = &pb.Request_Plan{Plan: new(pb.Plan)}
		}
		return request
	}
	in := func(chosen, working pb.PermissionMode, rules ...string) mode.Permissions {
		return mode.Permissions{Chosen: chosen, Working: working, Rules: rules}
	}
	for name, c := range map[string]struct {
		before  mode.Permissions
		request *pb.Request
		want    mode.Permissions
	}{
		"an approved plan":       {in(planning, planning), answered(pb.Decision_DECISION_ALLOW, true), in(asking, asking)},
		"a refused plan":         {in(planning, planning), answered(pb.Decision_DECISION_DENY, true), in(planning, planning)},
		"a mode chosen since":    {in(anything, planning), answered(pb.Decision_DECISION_ALLOW, true), in(anything, asking)},
		"a command in plan mode": {in(planning, planning), answered(pb.Decision_DECISION_ALLOW, false, "a"), in(planning, planning)},
		"always":                 {in(asking, asking, "a"), answered(pb.Decision_DECISION_ALLOW_ALWAYS, false, "a", "b", "b"), in(asking, asking, "a", "b")},
		"no answer":              {in(asking, asking), answered(pb.Decision_DECISION_UNSPECIFIED, false, "a"), in(asking, asking)},
	} {
		expect.Equal(t, name, c.before.After(c.request), c.want)
	}
}
