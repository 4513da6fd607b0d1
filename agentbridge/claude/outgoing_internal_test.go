package claude

import (
	"encoding/json"
	"testing"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

func encode(t *testing.T, message any) string {
	t.Helper()
	encoded, err := json.Marshal(message)
	expect.NoError(t, err)
	return string(encoded)
}

func TestOnlyRiskyTextIsSentAsLiteral(t *testing.T) {
	for text, want := range map[string]bool{
		"hello": false, "see @src/main.go": false, "mail a@/b": false, "/review": false,
		"see @/etc/hosts": true, "see @~/notes": true, "see @a/../../b": true, `see @"a b/../c"`: true, "/clear the table": true,
	} {
		message, err := newUserMessage(&pb.RunSpec{Text: text})
		expect.NoError(t, err)
		expect.Equal(t, text, message.Literal, want)
	}
}

func TestSettingsAreTakenBackWithNull(t *testing.T) {
	expect.Equal(t, "effort", encode(t, effortSettings{}), `{"effortLevel":null}`)
	expect.Equal(t, "rules", encode(t, ruleSettings{}), `{"permissions":null}`)
}

func TestPermissionResults(t *testing.T) {
	const (
		command  = `{"tool_name":"Bash","permission_suggestions":[{"type":"setMode","mode":"acceptEdits"},{"type":"addRules","behavior":"allow","destination":"localSettings","rules":[{"toolName":"Bash","ruleContent":"ls"}]}]}`
		question = `{"tool_name":"AskUserQuestion","input":{"questions":[{"question":"Why?"}]}}`
	)
	for _, test := range []struct {
		request  string
		decision pb.Decision
		want     string
	}{
		{command, pb.Decision_DECISION_DENY, `{"behavior":"deny","message":"The user said no."}`},
		{command, pb.Decision_DECISION_ALLOW, `{"behavior":"allow"}`},
		{command, pb.Decision_DECISION_ALLOW_ALWAYS, `{"behavior":"allow","updatedPermissions":` +
			`[{"type":"addRules","destination":"session","behavior":"allow","rules":[{"toolName":"Bash","ruleContent":"ls"}]}]}`},
		{question, pb.Decision_DECISION_ALLOW, `{"behavior":"allow","updatedInput":{"answers":{"Why?":"Because"},"questions":[{"question":"Why?"}]}}`},
	} {
		var asked controlRequest
		expect.NoError(t, json.Unmarshal([]byte(test.request), &asked))
		answer := agent.Answer{Decision: test.decision, ByQuestion: map[string]string{"1": "Because"}}
		expect.Equal(t, test.decision.String(), encode(t, permission(asked, describeRequest(asked), answer)), test.want)
	}
}

func TestSettingSources(t *testing.T) {
	for blocked, want := range map[string]string{
		"/p/.codex/config.toml":          "",
		"/p/.mcp.json":                   "user,local",
		"/p/.claude/settings.json":       "user,local",
		"/p/.claude/Settings.Local.json": "user",
	} {
		expect.Equal(t, blocked, settingSources(&pb.Workspace{BlockedSettings: []string{blocked}}), want)
	}
}

func TestOnlyAnUntrustedProjectHasNewSettingsRefused(t *testing.T) {
	settingsOf := func(trusted bool) string {
		return sessionSettings(&pb.RunSpec{AllowedRules: []string{"Bash(ls)"}, Target: &pb.AgentTarget{Workspace: &pb.Workspace{Trusted: trusted}}}, "/files")
	}
	expect.Equal(t, "trusted", settingsOf(true), `{"permissions":{"allow":["Read(//files/**)","mcp__homebase","Bash(ls)"]}}`)
	expect.Contains(t, "untrusted", settingsOf(false), `"hooks":{"ConfigChange"`, "exit 2")
}
