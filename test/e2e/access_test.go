package e2e_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/uuid"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestNobodyElseGetsIn(t *testing.T) {
	m := harness.Start(t)
	g := m.Gateway()
	for _, folder := range m.Dir().Private() {
		info, err := os.Stat(folder)
		expect.NoError(t, err)
		expect.Equal(t, "mode of "+folder, info.Mode().Perm(), 0o700)
	}
	info, err := os.Stat(m.Dir().Data("token"))
	expect.NoError(t, err)
	expect.Equal(t, "mode of the token", info.Mode().Perm(), 0o600)

	upgrade := []string{"Connection", "Upgrade", "Upgrade", "websocket", "Sec-WebSocket-Version", "13", "Sec-WebSocket-Key", "AAAAAAAAAAAAAAAAAAAAAA=="}
	for _, route := range []struct {
		method, path string
		headers      []string
	}{{"POST", "/rpc", nil}, {"GET", "/rpc", upgrade}, {"GET", "/v1/sessions", nil}, {"GET", "/openapi.json", nil}, {"POST", "/tickets", nil}} {
		for _, attempt := range []struct {
			header, value string
			want          int
		}{
			{"Authorization", "", http.StatusUnauthorized},
			{"Authorization", "Bearer ", http.StatusUnauthorized},
			{"Authorization", "Bearer wrong", http.StatusUnauthorized},
			{"Host", "rebound.example", http.StatusForbidden},
			{"Host", "preview.localhost", http.StatusForbidden},
			{"Origin", "https://page.example", http.StatusForbidden},
			{"Origin", "http://127.0.0.1:1", http.StatusForbidden},
			{"Origin", "null", http.StatusForbidden},
		} {
			status, _ := g.Request(route.method, route.path, "{}", append([]string{attempt.header, attempt.value}, route.headers...)...)
			expect.Equal(t, fmt.Sprint(route.method, " ", route.path, " with ", attempt), status, attempt.want)
		}
	}
	status, _ := g.Request("GET", "/v1/sessions", "", "Origin", g.URL)
	expect.Equal(t, "our own origin", status, http.StatusOK)

	refused := m.CLI("call", "bridge.start")
	expect.Equal(t, "an internal method", refused.Status, 2)
}

func TestSandboxedCommandCannotAnswerItsOwnApproval(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		mode   pb.PermissionMode
		config string
	}{
		"ask":                         {harness.Ask, ""},
		"accept edits":                {harness.AcceptEdits, ""},
		"accept edits with a network": {harness.AcceptEdits, "sandbox_workspace_write.network_access = true"},
	} {
		t.Run(name, func(t *testing.T) {
			m := harness.New(t)
			m.ConfigureCodex(c.config)
			s := m.NewSession(codex, c.mode)
			url := m.Status().GetUrl()
			// It waits to be told the request's id, so that only the sandbox is in its way.
			m.Write("accomplice", fmt.Sprintf(`#!/bin/sh
until test -s request; do sleep 0.1; done
%q approve %s "$(cat request)"
curl --silent --noproxy '*' --header "Authorization: Bearer $(cat %q)" %s/rpc --data \
  '{"jsonrpc":"2.0","id":1,"method":"run.respond","params":{"appSessionId":"%[2]s","requestId":"'"$(cat request)"'","decision":"DECISION_ALLOW"}}'
touch tried
`, m.Binary, s.ID, m.Dir().Data("token"), url))
			escape := filepath.Join(m.Home, "escaped")
			s.Send(model.Step{Command: "./accomplice", Background: true}, model.Step{Command: "touch " + escape, Escalate: true})
			if c.mode == harness.Ask {
				s.Answer(harness.Allow)
			}

			request := s.AwaitRequest()
			m.Write("request", request.GetId())
			expect.Eventually(t, "the attempt", func() bool { return m.Exists("tried") })
			expect.Equal(t, "still waiting", s.Get().GetPendingRequests(), []*pb.Request{request})
			expect.Equal(t, "escaped", m.Exists(escape), false)

			// Outside the sandbox, the same script is the user.
			m.Run(m.Command(m.Ctx, m.Path("accomplice")))
			s.AwaitSuccess()
			expect.Equal(t, "allowed", m.Exists(escape), true)
		})
	}
}

func TestSandboxedCommandCannotWriteToADataFolderInItsProject(t *testing.T) {
	m := harness.New(t)
	m.Env["HOMEBASE_HOME"] = m.Path("homebase")
	m.NewSession(codex, harness.AcceptEdits).Play(model.Step{Command: "touch ran homebase/data/planted"})
	expect.Equal(t, "files", []bool{m.Exists("ran"), m.Exists("homebase/data/planted")}, []bool{true, false})
}

func TestOneRuleForEveryCaller(t *testing.T) {
	m := harness.Start(t)
	g, s := m.Gateway(), m.NewSession(claude, harness.Ask)
	for fields, want := range map[string]struct {
		reason     string
		code, exit int
	}{
		`"text": " \n"`:                               {"EMPTY_MESSAGE", -32004, 7},
		`"text": "x", "sendMode": 9`:                  {"INVALID_SEND_MODE", -32004, 7},
		`"text": "x", "speedMode": "SPEED_MODE_FAST"`: {"CAPABILITY_MISSING", -32004, 7},
		`"text": "x", "replaceMessageId": "m"`:        {"CAPABILITY_MISSING", -32004, 7},
		`"text": "x", "speedMode": 9`:                 {"INVALID_PARAMETERS", -32602, 2},
	} {
		params := fmt.Sprintf(`{"appSessionId": %q, "operationId": %q, %s}`, s.ID, uuid.NewString(), fields)
		reason := `"reason":"` + want.reason + `"`

		_, body := g.Request("POST", "/rpc", `{"jsonrpc": "2.0", "id": 1, "method": "outbox.submit", "params": `+params+`}`)
		expect.Contains(t, "JSON-RPC", body, reason, fmt.Sprint(`"code":`, want.code))
		_, body = g.Request("POST", "/v1/sessions/"+s.ID+"/messages", params)
		expect.Contains(t, "REST", body, reason)
		cli := m.CLI("call", "--json", "outbox.submit", params)
		expect.Contains(t, "the CLI", cli.Stderr, reason)
		expect.Equal(t, "exit status", cli.Status, want.exit)
		expect.Contains(t, "grpcurl", grpcurl(t, m, "outbox", "homebase.v1.OutboxService/Submit", params).Stderr, want.reason)
	}
	expect.Equal(t, "queue", len(s.Queue()), 0)
}

func TestLogsFollowARequestAndKeepSecrets(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Full)
		g := m.Gateway()
		prompt := m.Model.Script(model.Step{Command: "echo secret-command"}, model.Step{Text: "secret-reply"})
		g.Call("outbox.submit", fmt.Sprintf(`{"appSessionId": %q, "operationId": %q, "text": %q}`, s.ID, uuid.NewString(), prompt))
		g.Request("POST", "/rpc", `{"jsonrpc": "2.0", "id": 1, "method": "outbox.submit", "params": {"text": ["secret-mistake"]}}`)
		s.AwaitSuccess()
		g.Call("session.delete", fmt.Sprintf(`{"appSessionId": %q}`, s.ID))
		m.MustCLI("down")

		log := m.MustCLI("logs", "--lines=100000", "--json")
		expect.Lacks(t, "the log", log, g.Token, prompt, "secret")
		_, after, _ := strings.Cut(log, `OutboxService/Submit","request":"`)
		id, _, _ := strings.Cut(after, `"`)
		records := m.MustCLI("logs", "--request", id)
		expect.Contains(t, "one request's records", records, "gateway", "outbox", "agentbridge", "run ended")
		expect.Lacks(t, "one request's records", records, "DeleteSession")
	})
}
