package codex

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/homebase/homebase/agentbridge/agent/agenttest"
	"github.com/homebase/homebase/agentbridge/tools"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/test/expect"
)

func TestFullModeKeepsToTheRequirements(t *testing.T) {
	encoded, err := json.Marshal(onlyElicitations())
	expect.NoError(t, err)
	granular := string(encoded)
	for required, want := range map[string]string{
		`{"allowedApprovalPolicies":null}`:                           granular,
		`{"allowedApprovalPolicies":["never",` + granular + `]}`:     granular,
		`{"allowedSandboxModes":["read-only","danger-full-access"]}`: granular,
		`{"allowedPermissionProfiles":{":danger-full-access":true}}`: granular,
		`{"allowedApprovalPolicies":["on-request","never"]}`:         `"never"`,
		`{"allowedApprovalPolicies":[{"granular":{"rules":true}}]}`:  `"never"`,
		`{"allowedSandboxModes":["read-only"]}`:                      `"never"`,
		`{"allowedPermissionProfiles":{":workspace":true}}`:          `"never"`,
	} {
		own := config{required: decode[requirements](t, required)}
		expectJSON(t, required, settingsIn(fullMode, messageTurn, own, nil).ApprovalPolicy, want)
	}
}

func TestWhatFullModeAsks(t *testing.T) {
	const (
		command    = `{"id":1,"method":"item/commandExecution/requestApproval","params":{"threadId":"t","command":"ls"}}`
		suggestion = `{"id":1,"method":"mcpServer/elicitation/request","params":{"threadId":"t","mode":"form","_meta":{"codex_approval_kind":"tool_suggestion"}}}`
	)
	process := agenttest.ExitedProcess(t)
	for name, c := range map[string]struct {
		policy any
		line   string
		asks   bool
	}{
		"a command":                     {onlyElicitations(), command, false},
		"one that an administrator has": {"never", command, true},
		"an offer of a plugin":          {onlyElicitations(), suggestion, false},
	} {
		host := new(agenttest.Host)
		s := newServer(process, tools.New(host), home.Dir(t.TempDir()))
		close(s.ready)
		started := newTurn(&pb.RunSpec{PermissionMode: fullMode}, host.NewRun("session", "run"))
		s.tryClaim(started, "t")
		started.thread.settings.ApprovalPolicy = c.policy
		s.handle([]byte(startLine))
		s.handle([]byte(c.line))
		s.read()
		isRequest := func(event *pb.Event) bool { return event.GetUpsert().GetRequest() != nil }
		expect.Equal(t, name, slices.ContainsFunc(host.Check(t, started.ended), isRequest), c.asks)
	}
}
