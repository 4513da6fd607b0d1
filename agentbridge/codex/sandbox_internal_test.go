package codex

import (
	"fmt"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

const (
	askMode     = pb.PermissionMode_PERMISSION_MODE_ASK
	planMode    = pb.PermissionMode_PERMISSION_MODE_PLAN
	editsMode   = pb.PermissionMode_PERMISSION_MODE_ACCEPT_EDITS
	fullMode    = pb.PermissionMode_PERMISSION_MODE_FULL
	defaultMode = pb.PermissionMode_PERMISSION_MODE_AGENT_DEFAULT
)

func settingsIn(mode pb.PermissionMode, kind turnKind, own config, secret secrets) threadSettings {
	spec := &pb.RunSpec{PermissionMode: mode, Target: &pb.AgentTarget{Workspace: &pb.Workspace{Directory: "/no/project"}}}
	return chooseSettings(&turn{spec: spec, kind: kind}, own, secret, "mark")
}

func TestSandboxes(t *testing.T) {
	const (
		network  = `{"sandbox_workspace_write":{"network_access":true}}`
		exposed  = `{"sandbox_workspace_write":{"writable_roots":["/"]}}`
		ownRules = `{"default_permissions":"mine","permissions":{"mine":{"extends":"base"},"base":{"extends":"mine","filesystem":{"/keys":"none","/src":"write"}}}}`
	)
	ours := func(base, filesystem string, network bool) string {
		return fmt.Sprintf(`{"homebase":{"extends":%q,"filesystem":{"/secret":"deny"%s},"network":{"enabled":%t}}}`, base, filesystem, network)
	}
	for name, c := range map[string]struct {
		mode                       pb.PermissionMode
		config                     string
		plain, profile, definition string
	}{
		"full":                     {fullMode, ownRules, fullAccess, "", `null`},
		"plan":                     {planMode, `{}`, readOnly, "", `null`},
		"plan, with the user's":    {planMode, ownRules, "", ourProfile, ours(":read-only", `,"/keys":"deny"`, false)},
		"ask":                      {askMode, `{}`, "", ourProfile, ours(":workspace", "", true)},
		"ask, with the user's":     {askMode, ownRules, "", "mine", `{"mine":{"filesystem":{"/secret":"deny"}}}`},
		"edits":                    {editsMode, `{}`, workspaceWrite, "", `null`},
		"edits, with a network":    {editsMode, network, "", ourProfile, ours(":workspace", "", true)},
		"edits, above a secret":    {editsMode, exposed, "", ourProfile, ours(":workspace", `,"/":"write"`, false)},
		"edits, with the user's":   {editsMode, ownRules, "", ourProfile, ours(":workspace", `,"/keys":"deny"`, false)},
		"default":                  {defaultMode, `{}`, workspaceWrite, "", `null`},
		"default, with a network":  {defaultMode, network, "", ourProfile, ours(":workspace", "", true)},
		"default, read-only":       {defaultMode, `{"sandbox_mode":"read-only"}`, readOnly, "", `null`},
		"default, a built-in":      {defaultMode, `{"default_permissions":":workspace"}`, "", workspaceProfile, `null`},
		"default, with no sandbox": {defaultMode, `{"default_permissions":":danger-full-access"}`, fullAccess, "", `null`},
		"default, with the user's": {defaultMode, ownRules, "", "mine", `{"mine":{"filesystem":{"/secret":"deny"}}}`},
	} {
		t.Run(name, func(t *testing.T) {
			settings := settingsIn(c.mode, messageTurn, decode[config](t, c.config), secrets{"/secret"})
			expect.Equal(t, "sandbox", settings.Sandbox, c.plain)
			expect.Equal(t, "profile", settings.Permissions, c.profile)
			expectJSON(t, "its definition", settings.Config["permissions"], c.definition)
			expect.Equal(t, "there is advice", settings.advice != "", c.definition != `null`)
		})
	}
}

func TestApprovalPolicies(t *testing.T) {
	for _, c := range []struct {
		mode         pb.PermissionMode
		config, want string
	}{
		{askMode, `{"approval_policy":"never"}`, `"untrusted"`},
		{planMode, `{}`, `"on-request"`},
		{editsMode, `{}`, `"on-request"`},
		{fullMode, `{}`, `{"granular":{"mcp_elicitations":true,"request_permissions":false,"rules":false,"sandbox_approval":false,"skill_approval":false}}`},
		{defaultMode, `{}`, `"on-request"`},
		{defaultMode, `{"projects":{"/no/project":{"trust_level":"untrusted"}}}`, `"untrusted"`},
		{defaultMode, `{"approval_policy":{"granular":{"rules":true}}}`, `{"granular":{"rules":true}}`},
	} {
		expectJSON(t, c.mode.String()+c.config, settingsIn(c.mode, messageTurn, decode[config](t, c.config), nil).ApprovalPolicy, c.want)
	}
}

func TestAReviewOnlyReadsWhereTheUserExpectsToBeAsked(t *testing.T) {
	for mode, want := range map[pb.PermissionMode]string{
		askMode: readOnly, planMode: readOnly, defaultMode: readOnly, editsMode: workspaceWrite, fullMode: fullAccess,
	} {
		expect.Equal(t, mode.String(), settingsIn(mode, reviewTurn, config{}, nil).Sandbox, want)
	}
}

func TestAResumeMustPutThePermissionsInForce(t *testing.T) {
	settings := threadSettings{ApprovalPolicy: "on-request", Sandbox: readOnly}
	for resumed, want := range map[string]bool{
		`{"approvalPolicy":"on-request","sandbox":{"type":"readOnly"}}`:         true,
		`{"approvalPolicy":"never","sandbox":{"type":"readOnly"}}`:              false,
		`{"approvalPolicy":"on-request","sandbox":{"type":"dangerFullAccess"}}`: false,
	} {
		expect.Equal(t, resumed, decode[loadedThread](t, resumed).obeys(settings), want)
	}
}

func TestSignsOfTheSandbox(t *testing.T) {
	for fields, want := range map[string]bool{
		`"exitCode":1,"aggregatedOutput":"touch: Read-only file system"`: true,
		`"exitCode":1,"aggregatedOutput":"FAIL"`:                         false,
		`"exitCode":1`:                                                   false,
		`"exitCode":null`:                                                true,
	} {
		expect.Equal(t, fields, decode[item](t, `{"type":"commandExecution","status":"failed",`+fields+`}`).hitSandbox(), want)
	}
}
