package e2e_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/homebase/homebase/api"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

// Each case returns a method's parameters, and something that happens before
// the repeat and that a second execution would undo or disturb.
type repeatCase func(m *harness.Mesh, s *harness.Session) (params string, meanwhile func())

func heldWithOneMessage(m *harness.Mesh, s *harness.Session) (messageID string) {
	s.Send(model.Step{Command: "touch file"})
	s.AwaitRequest()
	messageID = s.Submit(m.Model.Script(model.Step{Command: "touch file"}))
	s.Stop()
	s.AwaitEnd()
	return messageID
}

func announcement(s *harness.Session, id string) string {
	return fmt.Sprintf(`{"appSessionId": %q, "attachmentId": %q, "name": "a", "byteCount": 2, "sha256": "%x"}`, s.ID, id, sha256.Sum256([]byte("hi")))
}

func opening(m *harness.Mesh, id string) string {
	m.Write("page.html", "")
	return fmt.Sprintf(`{"previewId": %q, "projectDirectory": %q, "path": "page.html"}`, id, m.Project)
}

func commitNothing(m *harness.Mesh) {
	m.Run(m.Command(m.Ctx, "git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--allow-empty", "--message=First"))
}

const hosting = `{"url": "https://tunnel.example", "listen": "127.0.0.1:0"}`

func subscribed(m *harness.Mesh, _ *harness.Session) (string, func()) {
	browser := m.NewPushEndpoint()
	browser.Subscribe(m.Ctx)
	return fmt.Sprintf(`{"endpoint": %q}`, browser.Subscription.GetEndpoint()), func() {}
}

var repeatCases = map[string]repeatCase{
	"push.test":        subscribed,
	"push.unsubscribe": subscribed,
	"push.subscribe": func(m *harness.Mesh, _ *harness.Session) (string, func()) {
		return protojson.Format(m.NewPushEndpoint().Subscription), func() {}
	},
	"link.join": func(m *harness.Mesh, _ *harness.Session) (string, func()) {
		relay, token := m.NewRelay()
		return fmt.Sprintf(`{"url": %q, "enrolmentToken": %q}`, relay.URL, token), func() {}
	},
	"link.host": func(*harness.Mesh, *harness.Session) (string, func()) { return hosting, func() {} },
	"link.leave": func(m *harness.Mesh, _ *harness.Session) (string, func()) {
		return "{}", func() { m.MustCLI("call", "link.host", hosting) }
	},
	"device.invite": func(m *harness.Mesh, _ *harness.Session) (string, func()) {
		m.MustCLI("call", "link.host", hosting)
		return "{}", func() {}
	},
	"device.revoke": func(m *harness.Mesh, _ *harness.Session) (string, func()) {
		m.JoinNewRelay()
		laptop := m.NewLaptop()
		pair := func() { laptop.Pair(m.Invitation().Link()) }
		pair()
		return fmt.Sprintf(`{"deviceId": %q}`, m.DeviceIDs()[0]), pair
	},
	"device.unpairSelf": func(*harness.Mesh, *harness.Session) (string, func()) { return "{}", func() {} },
	"project.add": func(m *harness.Mesh, _ *harness.Session) (string, func()) {
		return fmt.Sprintf(`{"directory": %q, "trusted": true}`, m.Project), func() { m.MustCLI("trust", "--revoke") }
	},
	"project.trust": func(m *harness.Mesh, s *harness.Session) (string, func()) {
		return fmt.Sprintf(`{"projectId": %q, "trusted": true}`, s.Get().GetProjectId()), func() { m.MustCLI("trust", "--revoke") }
	},
	"project.update": func(m *harness.Mesh, s *harness.Session) (string, func()) {
		return fmt.Sprintf(`{"projectId": %q, "setupCommand": "first"}`, s.Get().GetProjectId()), func() { m.MustCLI("project", "set", "--setup=second") }
	},
	"worktree.create": func(m *harness.Mesh, _ *harness.Session) (string, func()) {
		commitNothing(m)
		return fmt.Sprintf(`{"projectDirectory": %q, "branch": "task"}`, m.Project), func() { m.MustCLI("worktree", "log", "task") }
	},
	"worktree.stopSetup": func(m *harness.Mesh, _ *harness.Session) (string, func()) {
		commitNothing(m)
		m.MustCLI("trust")
		m.MustCLI("project", "set", "--setup", harness.Sleep)
		created, _ := m.CreateWorktree(m.Ctx, &pb.CreateWorktreeRequest{ProjectDirectory: m.Project, Branch: "task"})
		m.AwaitSleeping(1)
		return fmt.Sprintf(`{"setupId": %q}`, created.GetSetupId()), func() { m.AwaitSleeping(0) }
	},
	"session.create": func(m *harness.Mesh, _ *harness.Session) (string, func()) {
		return fmt.Sprintf(`{"projectDirectory": %q, "agent": "AGENT_CODEX"}`, m.Project), func() {}
	},
	"session.start": func(m *harness.Mesh, _ *harness.Session) (string, func()) {
		commitNothing(m)
		return fmt.Sprintf(`{"session": {"projectDirectory": %q, "agent": "AGENT_CODEX"}, "branch": "task"}`, m.Project), func() { m.MustCLI("worktree", "log", "task") }
	},
	"session.update": func(_ *harness.Mesh, s *harness.Session) (string, func()) {
		return fmt.Sprintf(`{"appSessionId": %q, "permissionMode": "PERMISSION_MODE_FULL"}`, s.ID),
			func() { s.Update(&pb.UpdateSessionRequest{PermissionMode: harness.Ask.Enum()}) }
	},
	"session.delete": func(m *harness.Mesh, s *harness.Session) (string, func()) {
		return fmt.Sprintf(`{"appSessionId": %q}`, m.NewSession(codex, harness.Ask).ID), func() { s.Play() }
	},
	"session.import": func(m *harness.Mesh, _ *harness.Session) (string, func()) {
		former := m.NewSession(codex, harness.Ask)
		former.Play()
		conversation := former.Get().GetAgentThreadId()
		m.MustCLI("delete", former.ID)
		return fmt.Sprintf(`{"projectDirectory": %q, "agent": "AGENT_CODEX", "threadId": %q}`, m.Project, conversation), func() {}
	},
	"session.handOver": func(_ *harness.Mesh, s *harness.Session) (string, func()) {
		s.Play()
		return fmt.Sprintf(`{"appSessionId": %q}`, s.ID), func() { s.Send() }
	},
	"session.takeBack": func(m *harness.Mesh, s *harness.Session) (string, func()) {
		s.Play()
		params := fmt.Sprintf(`{"appSessionId": %q}`, s.ID)
		m.MustCLI("call", "session.handOver", params)
		s.Send()
		return params, func() {}
	},
	"session.scanWorktrees": func(m *harness.Mesh, s *harness.Session) (string, func()) {
		commitNothing(m)
		m.Run(m.Command(m.Ctx, "git", "worktree", "add", "../linked"))
		created, _ := m.CreateSession(m.Ctx, &pb.CreateSessionRequest{ProjectDirectory: m.Path("../linked"), Agent: codex})
		s.ID = created.GetSession().GetId() // If anything above has failed, so does its first use.
		m.Run(m.Command(m.Ctx, "git", "worktree", "remove", "../linked"))
		return fmt.Sprintf(`{"projectDirectory": %q}`, m.Project), func() {
			s.Resume()
			s.Play()
		}
	},
	"project.move": func(m *harness.Mesh, _ *harness.Session) (string, func()) {
		old := m.Project
		m.Project += " moved"
		_ = os.Rename(old, m.Project) // Or else the first call fails.
		return fmt.Sprintf(`{"oldDirectory": %q, "newDirectory": %q}`, old, m.Project), func() {}
	},
	"project.remove": func(m *harness.Mesh, _ *harness.Session) (string, func()) {
		return fmt.Sprintf(`{"directory": %q}`, m.Project), func() {}
	},
	"profile.add": func(*harness.Mesh, *harness.Session) (string, func()) {
		return `{"agent": "AGENT_CODEX", "name": "work"}`, func() {}
	},
	"profile.update": func(m *harness.Mesh, _ *harness.Session) (string, func()) {
		return `{"agent": "AGENT_CLAUDE", "name": "default", "preferEnvironment": true}`, func() {
			m.MustCLI("call", "profile.update", `{"agent": "AGENT_CLAUDE", "preferEnvironment": false}`)
		}
	},
	"profile.remove": func(m *harness.Mesh, _ *harness.Session) (string, func()) {
		add := func() { m.MustCLI("profile", "add", "--agent=codex", "work") }
		add()
		return `{"agent": "AGENT_CODEX", "name": "work"}`, add
	},
	"attachment.begin": func(_ *harness.Mesh, s *harness.Session) (string, func()) {
		return announcement(s, uuid.NewString()), func() {}
	},
	"attachment.upload": func(m *harness.Mesh, s *harness.Session) (string, func()) {
		id := uuid.NewString()
		m.MustCLI("call", "attachment.begin", announcement(s, id))
		return fmt.Sprintf(`{"appSessionId": %q, "attachmentId": %q, "dataBase64": "aGk="}`, s.ID, id), func() {}
	},
	"preview.openHtml": func(m *harness.Mesh, _ *harness.Session) (string, func()) {
		return opening(m, uuid.NewString()), func() {}
	},
	"preview.allowOrigins": func(m *harness.Mesh, _ *harness.Session) (string, func()) {
		id := uuid.NewString()
		m.MustCLI("call", "preview.openHtml", opening(m, id))
		return fmt.Sprintf(`{"previewId": %q, "origins": ["https://cdn.example"]}`, id), func() {}
	},
	"preview.close": func(m *harness.Mesh, _ *harness.Session) (string, func()) {
		id := uuid.NewString()
		m.MustCLI("call", "preview.openHtml", opening(m, id))
		return fmt.Sprintf(`{"previewId": %q}`, id), func() {}
	},
	"storage.prune": func(_ *harness.Mesh, s *harness.Session) (string, func()) {
		s.Update(&pb.UpdateSessionRequest{PermissionMode: harness.Full.Enum()})
		s.Play(model.Step{Command: "echo old"})
		return fmt.Sprintf(`{"before": %q}`, time.Now().Format(time.RFC3339Nano)), func() { s.Play(model.Step{Command: "echo new"}) }
	},
	"outbox.submit": func(_ *harness.Mesh, s *harness.Session) (string, func()) {
		return fmt.Sprintf(`{"appSessionId": %q, "operationId": %q, "text": "Hello."}`, s.ID, uuid.NewString()), s.AwaitSuccess
	},
	"outbox.edit": func(m *harness.Mesh, s *harness.Session) (string, func()) {
		id := heldWithOneMessage(m, s)
		return fmt.Sprintf(`{"appSessionId": %q, "messageId": %q, "text": "First."}`, s.ID, id), func() { m.MustCLI("queue", "edit", s.ID, id, "Second.") }
	},
	"outbox.cancel": func(m *harness.Mesh, s *harness.Session) (string, func()) {
		return fmt.Sprintf(`{"appSessionId": %q, "messageId": %q}`, s.ID, heldWithOneMessage(m, s)), func() { s.Play() }
	},
	"outbox.resume": func(m *harness.Mesh, s *harness.Session) (string, func()) {
		heldWithOneMessage(m, s)
		return fmt.Sprintf(`{"appSessionId": %q}`, s.ID), func() {
			s.AwaitRequest()
			s.Send()
			s.Stop()
			s.AwaitEnd()
		}
	},
	"outbox.continue": func(_ *harness.Mesh, s *harness.Session) (string, func()) {
		s.Send(model.Step{Status: 500})
		s.AwaitEnd()
		return fmt.Sprintf(`{"appSessionId": %q}`, s.ID), func() {
			s.AwaitEnd()
			s.Send(model.Step{Status: 500})
			s.AwaitEnd()
		}
	},
	"run.respond": func(_ *harness.Mesh, s *harness.Session) (string, func()) {
		s.Send(model.Step{Command: "touch one"}, model.Step{Command: "touch two"})
		return fmt.Sprintf(`{"appSessionId": %q, "requestId": %q, "decision": "DECISION_ALLOW"}`, s.ID, s.AwaitRequest().GetId()),
			func() { s.AwaitRow("command(OPEN) touch two"); s.AwaitRequest() }
	},
	"run.stopBackground": func(_ *harness.Mesh, s *harness.Session) (string, func()) {
		s.Update(&pb.UpdateSessionRequest{PermissionMode: harness.Full.Enum()})
		sleep := model.Step{Command: harness.Sleep, Background: true}
		s.Play(sleep)
		return fmt.Sprintf(`{"appSessionId": %q, "runId": %q}`, s.ID, s.Get().GetBackgroundRunIds()[0]), func() { s.Play(sleep) }
	},
	"run.interrupt": func(_ *harness.Mesh, s *harness.Session) (string, func()) {
		s.Send(model.Step{Command: "touch one"})
		s.AwaitRequest()
		return fmt.Sprintf(`{"appSessionId": %q, "runId": %q}`, s.ID, s.Get().GetActiveRun().GetId()), func() {
			s.AwaitRow("end STOPPED")
			s.Send(model.Step{Command: "touch two"})
			s.AwaitRequest()
		}
	},
}

func TestEveryMutationIsSafeToRepeat(t *testing.T) {
	t.Parallel()
	for _, method := range api.Public() {
		name := method.Public.GetName()
		if !method.Mutates() {
			continue
		}
		t.Run(name, func(t *testing.T) {
			if repeatCases[name] == nil {
				t.Fatal("a mutation needs a case in repeatCases")
			}
			m := harness.Start(t)
			g, s := m.Gateway(), m.NewSession(codex, harness.Ask)
			params, meanwhile := repeatCases[name](m, s)
			call := func() string {
				_, body := g.Request("POST", "/rpc", fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "idempotencyKey": "k", "method": %q, "params": %s}`, name, params))
				return body
			}
			state := func() []any {
				return []any{g.Call("project.list", "{}"), g.Call("profile.list", "{}"), g.Call("session.list", "{}"), g.Call("storage.get", "{}")["usedBytes"], g.Call("link.get", "{}"), m.DeviceIDs(), s.Queue(), s.Outline()}
			}

			first := call()
			expect.Contains(t, "the first call", first, `"result"`)
			meanwhile()
			if method.Process != "preview" { // It stores nothing.
				m.Crash(method.Process)
			}
			expect.Eventually(t, "the link", func() bool {
				got, err := m.GetLink(m.Ctx, new(pb.GetLinkRequest))
				return err == nil && got.GetLink().GetState() != pb.LinkState_LINK_STATE_DOWN
			})
			before := state()
			expect.Equal(t, "the response from the gateway's claim", call(), first)
			// The command line goes past the gateway, as a claim that a crash left open does.
			repeat := strings.TrimSpace(m.MustCLI("call", "--idempotency-key=k", name, params))
			expect.Equal(t, "the service's own response", `{"jsonrpc":"2.0","id":1,"result":`+repeat+"}", first)
			expect.Equal(t, "the state after it", state(), before)
		})
	}
}

func TestKeyIsBoundToItsRequest(t *testing.T) {
	m := harness.Start(t)
	create := func(agent pb.Agent) harness.Result {
		return m.CLI("call", "--idempotency-key=k", "session.create", fmt.Sprintf(`{"projectDirectory": %q, "agent": %q}`, m.Project, agent))
	}
	expect.Equal(t, "first", create(codex).Status, 0)
	expect.Equal(t, "other parameters", create(claude).Status, 6)
}

func TestOneClaimServesRESTAndJSONRPC(t *testing.T) {
	m := harness.Start(t)
	g, params := m.Gateway(), fmt.Sprintf(`{"projectDirectory": %q, "agent": "AGENT_CODEX"}`, m.Project)
	_, created := g.Request("POST", "/v1/sessions", params, "Idempotency-Key", "k")
	m.Crash("gateway")
	outbox := int(m.Service("outbox").GetPid())
	expect.NoError(t, syscall.Kill(outbox, syscall.SIGSTOP)) // So that only the claim can answer.
	defer func() { _ = syscall.Kill(outbox, syscall.SIGCONT) }()
	_, repeated := g.Request("POST", "/rpc", `{"jsonrpc": "2.0", "id": 1, "idempotencyKey": "k", "method": "session.create", "params": `+params+"}")
	expect.Equal(t, "the repeat", repeated, `{"jsonrpc":"2.0","id":1,"result":`+strings.TrimSpace(created)+"}")
	expect.Equal(t, "another method", harness.StatusOf(g.Request("DELETE", "/v1/sessions/any", "", "Idempotency-Key", "k")), 409)
}
