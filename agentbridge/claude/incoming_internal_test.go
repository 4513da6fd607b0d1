package claude

import (
	"encoding/json"
	"io"
	"testing"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/test/expect"
)

func TestWhatFullModeAllowsUnasked(t *testing.T) {
	for request, want := range map[string]bool{
		`{"tool_name":"mcp__a__b"}`: true,
		`{"decision_reason_type":"safetyCheck","classifier_approvable":true}`: true,
		`{"decision_reason_type":"safetyCheck"}`:                              false,
		`{"decision_reason_type":"subcommandResults"}`:                        false,
		`{"matched_ask_rule":{}}`:                                             false,
		`{"requires_user_interaction":true}`:                                  false,
		`{"tool_name":"ExitPlanMode"}`:                                        false,
	} {
		var asked controlRequest
		expect.NoError(t, json.Unmarshal([]byte(request), &asked))
		expect.Equal(t, request, asked.allowedInFullMode(), want)
	}
}

func TestExitCode(t *testing.T) {
	for text, want := range map[string]string{
		"Exit code 3\nno such file":                  "3",
		`Background command completed (exit code 0)`: "0",
		"it printed Exit code 3":                     "null",
		"Exit code 99999999999":                      "null",
	} {
		expect.Equal(t, text, encode(t, exitCode(text)), want)
	}
}

func TestPrintedPart(t *testing.T) {
	for _, test := range []struct {
		result string
		failed bool
		want   string
	}{
		{"one\ntwo", false, "one\ntwo"},
		{noOutput, false, ""},
		{"Exit code 1\nbad", true, "bad"},
		{"Exit code 1", true, ""},
		{"one\n" + resetFootnote + "/p", false, "one"},
	} {
		printed, err := io.ReadAll(printedPart(agent.SavedText(test.result).SectionReader, test.failed))
		expect.NoError(t, err)
		expect.Equal(t, test.result, string(printed), test.want)
	}
}

func TestPayerOfAnAccount(t *testing.T) {
	for want, signer := range map[string]account{
		"the account with the provider “bedrock”": {APIProvider: "bedrock"},
		"the Max subscription of a@example.test":  {APIProvider: "firstParty", SubscriptionType: "Max", Email: "a@example.test"},
		"the API key in ANTHROPIC_API_KEY":        {APIProvider: "firstParty", APIKeySource: "ANTHROPIC_API_KEY"},
		"the token in ANTHROPIC_AUTH_TOKEN":       {APIProvider: "firstParty", APIKeySource: "ANTHROPIC_API_KEY", TokenSource: "ANTHROPIC_AUTH_TOKEN"},
		"the Console account":                     {APIProvider: "firstParty", APIKeySource: consoleKey},
	} {
		expect.Equal(t, "payer", signer.payer(), want)
	}
}
