package codex

import (
	"testing"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

func TestAlwaysRules(t *testing.T) {
	command := func(mode pb.PermissionMode, more string) question {
		return decode[commandApproval](t, `{"command":"/bin/sh -c ls","cwd":"/p","proposedExecpolicyAmendment":["ls"]`+more+`}`).question(mode)
	}
	move := decode[item](t, `{"changes":[{"path":"/a","kind":{"move_path":"/b"}}]}`)
	for name, c := range map[string]struct {
		question question
		reason   string
		rules    []string
	}{
		"a command":            {command(askMode, ""), "", []string{`Run "ls" in /p`}},
		"with a reason":        {command(askMode, `,"reason":"Why"`), "Why", []string{`Run "ls" in /p, outside the sandbox`}},
		"in another mode":      {command(editsMode, ""), "", []string{`Run "ls" in /p, outside the sandbox`}},
		"no rule proposed":     {command(askMode, `,"proposedExecpolicyAmendment":null`), "", nil},
		"input to a command":   {command(askMode, `,"kind":"writeStdin"`), "", nil},
		"the network":          {command(askMode, `,"networkApprovalContext":{"host":"example.com"}`), "It wants to connect to example.com.", nil},
		"more permissions":     {command(askMode, `,"additionalPermissions":{"network":true}`), `It wants these permissions: {"network":true}.`, nil},
		"an edit":              {editApproval{}.question(move), "", []string{"Edit /a", "Edit /b"}},
		"an edit and a folder": {editApproval{GrantRoot: "/"}.question(move), "", nil},
		"an edit and a reason": {editApproval{Reason: "Why"}.question(move), "Why", nil},
	} {
		expect.Equal(t, name+": reason", c.question.request.GetReason(), c.reason)
		expect.Equal(t, name+": rules", c.question.request.GetAlwaysRules(), c.rules)
	}
}

func TestAnswers(t *testing.T) {
	for name, c := range map[string]struct {
		question question
		yes, no  string
	}{
		"a command": {commandApproval{}.question(askMode), `{"decision":"accept"}`, `{"decision":"decline"}`},
		"an edit":   {editApproval{}.question(item{}), `{"decision":"accept"}`, `{"decision":"decline"}`},
		"a tool":    {elicitation{}.toolApproval(), `{"action":"accept","content":{}}`, `{"action":"decline","content":{}}`},
		"questions": {questionnaire{}.question(), `{"answers":{"q":{"answers":["Red"]}}}`, `{"answers":{}}`},
		"permissions": {
			decode[permissionsApproval](t, `{"permissions":{"network":true}}`).question(),
			`{"permissions":{"network":true},"scope":"turn"}`, `{"permissions":{},"scope":"turn"}`,
		},
	} {
		for decision, want := range map[pb.Decision]string{
			pb.Decision_DECISION_ALLOW: c.yes, pb.Decision_DECISION_ALLOW_ALWAYS: c.yes, pb.Decision_DECISION_DENY: c.no,
		} {
			expectJSON(t, name, c.question.result(agent.Answer{Decision: decision, ByQuestion: map[string]string{"q": "Red"}}), want)
		}
	}
}

func TestOnlyAnEmptyFormOfCodexsOwnIsAToolApproval(t *testing.T) {
	const own = `"_meta":{"codex_approval_kind":"mcp_tool_call"},`
	for params, want := range map[string]bool{
		own + `"mode":"form","requestedSchema":{"properties":{}}`:                      true,
		own + `"mode":"form","requestedSchema":{"properties":{"a":{"type":"string"}}}`: false,
		own + `"mode":"url"`: false,
		`"mode":"form","requestedSchema":{"properties":{}}`: false,
	} {
		expect.Equal(t, params, decode[elicitation](t, "{"+params+"}").isToolApproval(), want)
	}
}
