package api_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/google/uuid"
	"google.golang.org/grpc/metadata"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/inprocess"
	"github.com/homebase/homebase/test/model"
)

func TestTheWebClientIsServedWithoutAToken(t *testing.T) {
	g := inprocess.Start(t).Gateway().Anonymous()
	_, page := g.Request("GET", "/", "")
	for _, route := range []string{"/new", "/search", "/settings", "/view?pane=read", "/s/3f2a"} {
		status, body := g.Request("GET", route, "")
		expect.Equal(t, route, []any{status, body}, []any{200, page})
	}
	header := g.Header("/")
	expect.Equal(t, "headers", []string{header.Get("Referrer-Policy"), header.Get("Cache-Control"), header.Get("Set-Cookie")}, []string{"no-referrer", "no-cache", ""})
	policy := header.Get("Content-Security-Policy")
	expect.Contains(t, "the policy", policy, "default-src 'none';", "script-src 'self';", "style-src 'self';",
		"connect-src 'self' "+strings.Replace(g.URL, "http", "ws", 1)+" http://probe.localhost:*;", "base-uri 'none'", "form-action 'none'", "frame-ancestors 'none'")
	expect.Lacks(t, "the policy", policy, "unsafe")

	script := regexp.MustCompile(`/assets/[^"]+\.js`).FindString(page)
	expect.Contains(t, "caching of "+script, g.Header(script).Get("Cache-Control"), "immutable")
	for _, path := range []string{"/", script} {
		expect.Equal(t, "a foreign Host", harness.StatusOf(g.Request("GET", path, "", "Host", "rebound.example")), 403)
		expect.Equal(t, "a foreign Origin", harness.StatusOf(g.Request("GET", path, "", "Origin", "https://page.example")), 403)
	}
	for path, want := range map[string]int{"/assets/absent.js": 404, "/absent": 401, "/s/../v1/sessions": 401} {
		expect.Equal(t, path, harness.StatusOf(g.Request("GET", path, "")), want)
	}
}

func TestJSONRPCOverPOST(t *testing.T) {
	m := inprocess.Start(t)
	g := m.Gateway()
	const head = `{"jsonrpc": "2.0", "id": 1, `
	for request, want := range map[string]string{
		``:                                   `"id":null,"error":{"code":-32700`,
		`{"jsonrpc": `:                       `"id":null,"error":{"code":-32700`,
		"\"\xff\"":                           `"id":null,"error":{"code":-32700`,
		strings.Repeat("[", 1<<20):           `"id":null,"error":{"code":-32700`,
		`[]`:                                 `{"jsonrpc":"2.0","id":null,"error":{"code":-32600`,
		`[7]`:                                `[{"jsonrpc":"2.0","id":null,"error":{"code":-32600`,
		`{"id": 1, "method": "mesh.status"}`: `"id":1,"error":{"code":-32600`,
		`{"jsonrpc": "2.0", "id": {}, "method": "mesh.status"}`:               `"id":null,"error":{"code":-32600`,
		`{"jsonrpc": "2.0", "id": null, "method": "session.list"}`:            `"id":null,"result":{"sessions":[]`,
		`{"jsonrpc": "2.0", "id": 9007199254740993, "method": "x"}`:           `"id":9007199254740993,"error":{"code":-32601`,
		head + `"method": "mesh.status", "extra": 1}`:                         `"code":-32600`,
		head + `"method": "/homebase.v1.BridgeService/StartRun"}`:             `"code":-32601`,
		head + `"method": "session.list", "params": {"colour": 1}}`:           `"code":-32602,"message":"The parameters do not decode: unknown field \"colour\"."`,
		head + `"method": "session.list", "params": []}`:                      `"code":-32602`,
		head + `"method": "session.list", "params": {"pageSize": -1}}`:        `"code":-32602,"message":"Invalid pageSize: `,
		head + `"method": "session.list", "idempotencyKey": "\n"}`:            `"code":-32602`,
		head + `"method": "session.get", "params": {"appSessionId": "x"}}`:    `"code":-32002,"message":"There is no session x.","data":{"reason":"SESSION_NOT_FOUND"}`,
		head + `"method": "timeline.watch", "params": {"appSessionId": "x"}}`: `STREAM_NEEDS_WEBSOCKET`,
		head + `"method": "` + strings.Repeat("x", 9<<20) + `"}`:              `REQUEST_TOO_LARGE`,
	} {
		_, body := g.Request("POST", "/rpc", request)
		expect.Contains(t, fmt.Sprintf("the answer to %.80q", request), body, want)
	}

	create := fmt.Sprintf(`{"jsonrpc": "2.0", "method": "session.create", "params": {"projectDirectory": %q, "agent": "AGENT_CODEX"}}`, m.Project)
	status, body := g.Request("POST", "/rpc", create)
	expect.Equal(t, "a notification", []any{status, body}, []any{http.StatusNoContent, ""})
	_, body = g.Request("POST", "/rpc", `[`+create+`, `+head+`"method": "session.list"}, {"jsonrpc": "2.0", "id": "b", "method": "x"}]`)
	batch := harness.Decode(t, `{"batch": `+body+`}`)["batch"]
	expect.Equal(t, "responses", len(batch.([]any)), 2)
	expect.Equal(t, "sessions", len(harness.Dig(batch, 0, "result", "sessions").([]any)), 2)
	expect.Equal(t, "second id", harness.Dig(batch, 1, "id"), any("b"))
}

func TestJSONRPCOverWebSocket(t *testing.T) {
	m := inprocess.Start(t)
	g, s := m.Gateway(), m.NewSession(codex, harness.Ask)
	socket := g.Dial()
	send := func(format string, args ...any) {
		expect.NoError(t, socket.Write(m.Ctx, websocket.MessageText, fmt.Appendf(nil, `{"jsonrpc": "2.0", `+format+`}`, args...)))
	}
	receive := func(part string) string {
		for {
			_, message, err := socket.Read(m.Ctx)
			expect.NoError(t, err)
			if strings.Contains(string(message), part) {
				return string(message)
			}
		}
	}

	send(`"id": "w", "method": "timeline.watch", "params": {"appSessionId": %q, "afterSeq": 0}`, s.ID)
	send(`"id": "w", "method": "timeline.watch", "params": {"appSessionId": %q}`, s.ID)
	expect.Contains(t, "a second stream with one id", receive(`"id":"w"`), `-32600`)

	var prompts []string
	for i := range 5 {
		prompts = append(prompts, m.Model.Script(model.Step{Text: fmt.Sprint("Reply ", i)}))
		send(`"method": "outbox.submit", "params": {"appSessionId": %q, "operationId": %q, "text": %q}`, s.ID, uuid.NewString(), prompts[i])
	}
	item := harness.Decode(t, receive("Reply 4"))
	expect.Equal(t, "item", []any{item["method"], harness.Dig(item, "params", "id")}, []any{"rpc.item", "w"})
	expect.Equal(t, "order", m.Model.Prompts(), prompts)

	send(`"method": "rpc.cancel", "params": {"id": "w"}`)
	expect.Equal(t, "the stream's end", receive(`"result"`), `{"jsonrpc":"2.0","id":"w","result":{}}`)
	send(`"id": 2, "method": "timeline.watch", "params": {"appSessionId": "none"}`)
	expect.Contains(t, "a stream that fails", receive(`"id":2`), "SESSION_NOT_FOUND")
}

func TestREST(t *testing.T) {
	m := inprocess.Start(t)
	g := m.Gateway()
	create := fmt.Sprintf(`{"projectDirectory": %q, "agent": "AGENT_CLAUDE"}`, m.Project)
	_, first := g.Request("POST", "/v1/sessions", create, "Idempotency-Key", "k")
	_, second := g.Request("POST", "/v1/sessions", create, "Idempotency-Key", "k")
	expect.Equal(t, "a repeat", second, first)
	s := m.Session(harness.Dig(harness.Decode(t, first), "session", "id").(string))
	s.Play()

	_, page := g.Request("GET", "/v1/sessions/"+s.ID+"/rows?pageSize=2", "")
	expect.Equal(t, "the newest page", harness.Dig(harness.Decode(t, page), "rows", 0, "agentMessage", "text"), any("Done."))
	watch := g.Open("GET", "/v1/sessions/"+s.ID+"/rows:watch", "")
	defer watch.Body.Close()
	var item object
	expect.NoError(t, json.NewDecoder(watch.Body).Decode(&item))
	expect.Equal(t, "a stream's item", harness.Dig(item, "result", "seq"), any(1.0))

	for _, c := range []struct {
		method, path, body, reason string
		status                     int
	}{
		{"GET", "/v1/sessions/none", "", "SESSION_NOT_FOUND", http.StatusNotFound},
		{"GET", "/v1/sessions/none/rows:watch", "", "SESSION_NOT_FOUND", http.StatusNotFound},
		{"GET", "/v1/sessions?colour=red", "", "INVALID_PARAMETERS", http.StatusBadRequest},
		{"POST", "/v1/sessions", `{"colour": "red"}`, "INVALID_PARAMETERS", http.StatusBadRequest},
		{"GET", "/v2", "", "UNKNOWN_METHOD", http.StatusNotFound},
	} {
		status, body := g.Request(c.method, c.path, c.body)
		expect.Equal(t, c.path, []any{status, harness.Dig(harness.Decode(t, body), "error", "data", "reason")}, []any{c.status, c.reason})
	}
}

func TestAKeyedCallIsCarriedOutOnce(t *testing.T) {
	m := inprocess.Start(t)
	g := m.Gateway()
	create := func(agent pb.Agent) (int, string) {
		return g.Request("POST", "/v1/sessions", fmt.Sprintf(`{"projectDirectory": %q, "agent": %q}`, m.Project, agent), "Idempotency-Key", "k")
	}
	_, first := create(codex)
	m.Restart("gateway")
	start := m.Stop("outbox")
	_, repeated := create(codex)
	expect.Equal(t, "the repeat, from the gateway alone", repeated, first)
	expect.Equal(t, "other parameters", harness.StatusOf(create(claude)), http.StatusConflict)

	start()
	keyed := metadata.AppendToOutgoingContext(m.Ctx, "idempotency-key", "direct")
	request := &pb.CreateSessionRequest{ProjectDirectory: m.Project, Agent: codex}
	created, err := m.CreateSession(keyed, request)
	expect.NoError(t, err)
	m.Restart("outbox")
	again, err := m.CreateSession(keyed, request)
	expect.NoError(t, err)
	expect.Equal(t, "the repeat, past the gateway", again, created)
	request.Agent = claude
	expect.Equal(t, "other parameters there", expect.Reason(m.CreateSession(keyed, request)), "IDEMPOTENCY_KEY_REUSED")
	expect.Equal(t, "sessions", len(sessionIDs(t, m, new(pb.ListSessionsRequest))), 2)
}
