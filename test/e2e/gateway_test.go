package e2e_test

import (
	"bufio"
	"fmt"
	"strings"
	"testing"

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

type object = harness.Object

func grpcurl(t *testing.T, m *harness.Mesh, service, method, params string) harness.Result {
	t.Helper()
	program, err := rig.Tool("bin/grpcurl")
	expect.NoError(t, err)
	return m.Run(m.Command(m.Ctx, program, "-plaintext", "-d", params, "unix://"+m.Service(service).GetSocket(), method))
}

func TestOneSessionThroughGrpcurlAndCurl(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		m.Up()
		g := m.Gateway()
		curl := func(method, params string) object {
			request := fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": %q, "params": %s}`, method, params)
			return harness.Decode(t, m.Run(m.Command(m.Ctx, "curl", "--silent", "-H", "Authorization: Bearer "+g.Token, "-d", request, g.URL+"/rpc")).Stdout)
		}
		created := grpcurl(t, m, "outbox", "homebase.v1.SessionService/CreateSession", fmt.Sprintf(`{"projectDirectory": %q, "agent": %q}`, m.Project, agent))
		s := m.Session(harness.Dig(harness.Decode(t, created.Stdout), "session", "id").(string))
		inSession := func(more string) string { return fmt.Sprintf(`{"appSessionId": %q%s}`, s.ID, more) }

		prompt := m.Model.Script(model.Step{Command: "touch file"}, model.Step{Text: "Touched."})
		curl("outbox.submit", inSession(fmt.Sprintf(`, "operationId": %q, "text": %q`, uuid.NewString(), prompt)))
		s.AwaitRequest()
		requestID := harness.Dig(curl("session.get", inSession("")), "result", "session", "pendingRequests", 0, "id")
		grpcurl(t, m, "outbox", "homebase.v1.RunService/Respond", inSession(fmt.Sprintf(`, "requestId": %q, "decision": "DECISION_ALLOW"`, requestID)))
		s.AwaitSuccess()

		rows := harness.Dig(curl("timeline.list", inSession("")), "result", "rows")
		expect.Equal(t, "a 64-bit integer", harness.Dig(rows, 0, "position"), any(1.0))
		expect.Equal(t, "exit code", harness.Dig(rows, 1, "command", "exitCode"), any(0.0))
		expect.Equal(t, "reply", harness.Dig(rows, 3, "agentMessage", "text"), any("Touched."))
		activeRun, present := harness.Dig(curl("session.get", inSession("")), "result", "session").(object)["activeRun"]
		expect.Equal(t, "an unset field", []any{activeRun, present}, []any{nil, true})
		for _, service := range m.Status().GetServices() {
			expect.Contains(t, service.GetName(), grpcurl(t, m, service.GetName(), "grpc.health.v1.Health/Check", "{}").Stdout, `"SERVING"`)
		}
	})
}

func TestEveryPublicMethodHasItsRoute(t *testing.T) {
	g := harness.Start(t).Gateway()
	_, document := g.Request("GET", "/openapi.json", "")
	expect.Equal(t, "a 64-bit integer", harness.Dig(harness.Decode(t, document), "definitions", "v1Row", "properties", "seq", "type"), any("integer"))
	for _, method := range api.Public() {
		expect.Contains(t, "OpenAPI", document, fmt.Sprintf(`"%s_%s"`, method.Parent().Name(), method.Name()))
		rule := proto.GetExtension(method.Options(), annotations.E_Http).(*annotations.HttpRule)
		for verb, path := range map[string]string{"GET": rule.GetGet(), "POST": rule.GetPost(), "PATCH": rule.GetPatch(), "DELETE": rule.GetDelete()} {
			if path != "" {
				response := g.Open(verb, strings.NewReplacer("{", "", "}", "").Replace(path), "")
				body, _ := bufio.NewReader(response.Body).ReadString('\n') // A stream may never end.
				expect.NoError(t, response.Body.Close())
				expect.Lacks(t, verb+" "+path, body, "UNKNOWN_METHOD")
			}
		}
	}
}
