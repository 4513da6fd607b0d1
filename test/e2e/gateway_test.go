package e2e_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/google/uuid"
	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/api"
	"github.com/homebase/homebase/test/rig"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

type object = map[string]any

type gateway struct {
	t          *testing.T
	m          *harness.Mesh
	url, token string
}

func newGateway(t *testing.T, m *harness.Mesh) *gateway {
	return &gateway{t, m, m.Status().GetUrl(), strings.TrimSpace(m.MustCLI("token"))}
}

// open takes headers as names and values in turn.
func (g *gateway) open(method, path, body string, headers ...string) *http.Response {
	g.t.Helper()
	request, err := http.NewRequestWithContext(g.m.Ctx, method, g.url+path, strings.NewReader(body))
	expect.NoError(g.t, err)
	request.Header.Set("Authorization", "Bearer "+g.token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	expect.NoError(g.t, err)
	return response
}

func (g *gateway) request(method, path, body string, headers ...string) (int, string) {
	g.t.Helper()
	response := g.open(method, path, body, headers...)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	expect.NoError(g.t, err)
	return response.StatusCode, string(content)
}

// call returns the result of a JSON-RPC call that must succeed.
func (g *gateway) call(method, params string) object {
	g.t.Helper()
	_, body := g.request("POST", "/rpc", fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": %q, "params": %s}`, method, params))
	expect.Contains(g.t, method, body, `"result"`)
	return decode(g.t, body)["result"].(object)
}

func (g *gateway) dial() *websocket.Conn {
	g.t.Helper()
	socket, _, err := websocket.Dial(g.m.Ctx, g.url+"/rpc", &websocket.DialOptions{Subprotocols: []string{g.token}}) //nolint:bodyclose // The library does.
	expect.NoError(g.t, err)
	g.t.Cleanup(func() { socket.CloseNow() })
	expect.Equal(g.t, "subprotocol", socket.Subprotocol(), g.token)
	return socket
}

func decode(t *testing.T, text string) (decoded object) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &decoded); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return decoded
}

func encode(t *testing.T, value any) string {
	t.Helper()
	encoded, err := json.Marshal(value)
	expect.NoError(t, err)
	return string(encoded)
}

// dig follows a path of names and indices into decoded JSON.
func dig(value any, path ...any) any {
	for _, step := range path {
		if name, ok := step.(string); ok {
			value = value.(object)[name]
		} else {
			value = value.([]any)[step.(int)]
		}
	}
	return value
}

func grpcurl(t *testing.T, m *harness.Mesh, service, method, params string) harness.Result {
	t.Helper()
	program, err := rig.Tool("bin/grpcurl")
	expect.NoError(t, err)
	return m.Run(m.Command(m.Ctx, program, "-plaintext", "-d", params, "unix://"+m.Service(service).GetSocket(), method))
}

func TestOneSessionThroughGrpcurlAndCurl(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		m.Up()
		g := newGateway(t, m)
		curl := func(method, params string) object {
			request := fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": %q, "params": %s}`, method, params)
			return decode(t, m.Run(m.Command(m.Ctx, "curl", "--silent", "-H", "Authorization: Bearer "+g.token, "-d", request, g.url+"/rpc")).Stdout)
		}
		created := grpcurl(t, m, "outbox", "homebase.v1.SessionService/CreateSession", fmt.Sprintf(`{"projectDirectory": %q, "agent": %q}`, m.Project, agent))
		s := m.Session(dig(decode(t, created.Stdout), "session", "id").(string))
		inSession := func(more string) string { return fmt.Sprintf(`{"appSessionId": %q%s}`, s.ID, more) }

		prompt := m.Model.Script(model.Step{Command: "touch file"}, model.Step{Text: "Touched."})
		curl("outbox.submit", inSession(fmt.Sprintf(`, "operationId": %q, "text": %q`, uuid.NewString(), prompt)))
		s.AwaitRequest()
		requestID := dig(curl("session.get", inSession("")), "result", "session", "pendingRequests", 0, "id")
		grpcurl(t, m, "outbox", "homebase.v1.RunService/Respond", inSession(fmt.Sprintf(`, "requestId": %q, "decision": "DECISION_ALLOW"`, requestID)))
		s.AwaitSuccess()

		rows := dig(curl("timeline.list", inSession("")), "result", "rows")
		expect.Equal(t, "a 64-bit integer", dig(rows, 0, "position"), any(1.0))
		expect.Equal(t, "exit code", dig(rows, 1, "command", "exitCode"), any(0.0))
		expect.Equal(t, "reply", dig(rows, 3, "agentMessage", "text"), any("Touched."))
		activeRun, present := dig(curl("session.get", inSession("")), "result", "session").(object)["activeRun"]
		expect.Equal(t, "an unset field", []any{activeRun, present}, []any{nil, true})
		for _, service := range m.Status().GetServices() {
			expect.Contains(t, service.GetName(), grpcurl(t, m, service.GetName(), "grpc.health.v1.Health/Check", "{}").Stdout, `"SERVING"`)
		}
	})
}

func TestJSONRPCOverPOST(t *testing.T) {
	g := newGateway(t, harness.Start(t))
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
		_, body := g.request("POST", "/rpc", request)
		expect.Contains(t, fmt.Sprintf("the answer to %.80q", request), body, want)
	}

	create := fmt.Sprintf(`{"jsonrpc": "2.0", "method": "session.create", "params": {"projectDirectory": %q, "agent": "AGENT_CODEX"}}`, g.m.Project)
	status, body := g.request("POST", "/rpc", create)
	expect.Equal(t, "a notification", []any{status, body}, []any{http.StatusNoContent, ""})
	_, body = g.request("POST", "/rpc", `[`+create+`, `+head+`"method": "session.list"}, {"jsonrpc": "2.0", "id": "b", "method": "x"}]`)
	batch := decode(t, `{"batch": `+body+`}`)["batch"]
	expect.Equal(t, "responses", len(batch.([]any)), 2)
	expect.Equal(t, "sessions", len(dig(batch, 0, "result", "sessions").([]any)), 2)
	expect.Equal(t, "second id", dig(batch, 1, "id"), any("b"))
}

func TestJSONRPCOverWebSocket(t *testing.T) {
	m := harness.Start(t)
	g, s := newGateway(t, m), m.NewSession(codex, harness.Ask)
	socket := g.dial()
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
	item := decode(t, receive("Reply 4"))
	expect.Equal(t, "item", []any{item["method"], dig(item, "params", "id")}, []any{"rpc.item", "w"})
	expect.Equal(t, "order", m.Model.Prompts(), prompts)

	send(`"method": "rpc.cancel", "params": {"id": "w"}`)
	expect.Equal(t, "the stream's end", receive(`"result"`), `{"jsonrpc":"2.0","id":"w","result":{}}`)
	send(`"id": 2, "method": "timeline.watch", "params": {"appSessionId": "none"}`)
	expect.Contains(t, "a stream that fails", receive(`"id":2`), "SESSION_NOT_FOUND")
}

func TestREST(t *testing.T) {
	m := harness.Start(t)
	g := newGateway(t, m)
	create := fmt.Sprintf(`{"projectDirectory": %q, "agent": "AGENT_CLAUDE"}`, m.Project)
	_, first := g.request("POST", "/v1/sessions", create, "Idempotency-Key", "k")
	_, second := g.request("POST", "/v1/sessions", create, "Idempotency-Key", "k")
	expect.Equal(t, "a repeat", second, first)
	s := m.Session(dig(decode(t, first), "session", "id").(string))
	s.Play()

	_, page := g.request("GET", "/v1/sessions/"+s.ID+"/rows?pageSize=2", "")
	expect.Equal(t, "the newest page", dig(decode(t, page), "rows", 0, "agentMessage", "text"), any("Done."))
	watch := g.open("GET", "/v1/sessions/"+s.ID+"/rows:watch", "")
	defer watch.Body.Close()
	var item object
	expect.NoError(t, json.NewDecoder(watch.Body).Decode(&item))
	expect.Equal(t, "a stream's item", dig(item, "result", "seq"), any(1.0))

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
		status, body := g.request(c.method, c.path, c.body)
		expect.Equal(t, c.path, []any{status, dig(decode(t, body), "error", "data", "reason")}, []any{c.status, c.reason})
	}
}

func TestEveryPublicMethodHasItsRoute(t *testing.T) {
	g := newGateway(t, harness.Start(t))
	_, document := g.request("GET", "/openapi.json", "")
	expect.Equal(t, "a 64-bit integer", dig(decode(t, document), "definitions", "v1Row", "properties", "seq", "type"), any("integer"))
	for _, method := range api.Public() {
		expect.Contains(t, "OpenAPI", document, fmt.Sprintf(`"%s_%s"`, method.Parent().Name(), method.Name()))
		rule := proto.GetExtension(method.Options(), annotations.E_Http).(*annotations.HttpRule)
		for verb, path := range map[string]string{"GET": rule.GetGet(), "POST": rule.GetPost(), "PATCH": rule.GetPatch(), "DELETE": rule.GetDelete()} {
			if path != "" {
				response := g.open(verb, strings.NewReplacer("{", "", "}", "").Replace(path), "")
				body, _ := bufio.NewReader(response.Body).ReadString('\n') // A stream may never end.
				expect.NoError(t, response.Body.Close())
				expect.Lacks(t, verb+" "+path, body, "UNKNOWN_METHOD")
			}
		}
	}
}
