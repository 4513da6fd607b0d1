package tools_test

import (
	"encoding/json"
	"testing"

	"github.com/homebase/homebase/agentbridge/agent/agenttest"
	"github.com/homebase/homebase/agentbridge/tools"
	"github.com/homebase/homebase/test/expect"
)

func exchange(t *testing.T, caller tools.Caller, message string) string {
	t.Helper()
	var request tools.Request
	expect.NoError(t, json.Unmarshal([]byte(message), &request))
	response, err := json.Marshal(tools.New(new(agenttest.Host)).Handle(t.Context(), caller, request))
	expect.NoError(t, err)
	return string(response)
}

func TestMessages(t *testing.T) {
	caller := tools.Caller{Run: new(agenttest.Host).NewRun("session", "run")}
	for message, want := range map[string]string{
		`{"method":"notifications/initialized"}`: `null`,
		`{"id":"a","method":"ping"}`:             `{"jsonrpc":"2.0","id":"a","result":{}}`,
		`{"id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}`: `{"jsonrpc":"2.0","id":0,"result":` +
			`{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"homebase","version":"1"}}}`,
		`{"id":1,"method":"prompts/list"}`: `{"jsonrpc":"2.0","id":1,"error":{"code":-32601,"message":"Homebase does not know this method."}}`,
		`{"id":2,"method":"tools/call","params":{"name":"notify_user","arguments":{"text":"Done"}}}`: `{"jsonrpc":"2.0","id":2,"result":` +
			`{"content":[{"type":"text","text":"The user has been notified."}],"isError":false}}`,
	} {
		expect.Equal(t, message, exchange(t, caller, message), want)
	}
	expect.Contains(t, "list", exchange(t, tools.Caller{}, `{"id":3,"method":"tools/list"}`),
		`"name":"list_outputs"`, `"inputSchema":{"type":"object","properties":{},"required":[]}`, `"required":["url"]`, `"readOnlyHint":true`)
}

func TestAFailedCallIsAResultForTheModel(t *testing.T) {
	running := tools.Caller{Run: new(agenttest.Host).NewRun("session", "run")}
	denying := tools.Caller{Run: running.Run, Deny: []string{"WebFetch(domain:*.example.test)"}}
	for _, test := range []struct {
		caller       tools.Caller
		params, want string
	}{
		{running, `{"name":"fly"}`, "no tool fly"},
		{running, `{"name":"notify_user","arguments":{"text":7}}`, "does not fit"},
		{running, `{"name":"notify_user"}`, "needs a text"},
		{running, `{"name":"read_web_page","arguments":{"url":"ftp://example.test"}}`, "not an http or https URL"},
		{denying, `{"name":"read_web_page","arguments":{"url":"https://A.example.test./"}}`, "denies fetching"},
		{tools.Caller{}, `{"name":"list_outputs"}`, "only during a run"},
	} {
		expect.Contains(t, test.params, exchange(t, test.caller, `{"id":1,"method":"tools/call","params":`+test.params+`}`), test.want, `"isError":true`)
	}
}
