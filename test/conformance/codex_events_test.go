package conformance_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

// noticesWith counts a session's notices that contain a text.
func noticesWith(s *harness.Session, text string) int {
	return len(slices.DeleteFunc(s.Rows(), func(row *pb.Row) bool { return !strings.Contains(row.GetNotice().GetText(), text) }))
}

// addCodexHooks configures and trusts shell commands, by their event.
func addCodexHooks(t *testing.T, m *harness.Mesh, hooks map[string][]string) {
	t.Helper()
	for event, commands := range hooks {
		var handlers []string
		for _, command := range commands {
			handlers = append(handlers, fmt.Sprintf("{type = 'command', command = %q}", command))
		}
		m.ConfigureCodex(fmt.Sprintf("hooks.%s = [{hooks = [%s]}]", event, strings.Join(handlers, ", ")))
	}
	trustCodexHooks(t, m)
}

func TestCodexsWarningsReachEachSessionOnce(t *testing.T) {
	m := harness.New(t)
	m.ConfigureCodex("misspelt = 1\nfeatures.web_search_request = true\nmcp_servers.broken.command = '/no/such/program'")
	rules := filepath.Join(m.Home, ".codex", "rules", "default.rules")
	m.Write(rules, "prefix_rule(")
	m.Up()
	m.MustCLI("call", "agent.list") // The server starts with no run to tell.

	for range 2 {
		s := m.NewSession(pb.Agent_AGENT_CODEX, harness.Full)
		s.Update(&pb.UpdateSessionRequest{Model: new("unheard-of")})
		s.Play()
		expect.Eventually(t, "the MCP server's failure", func() bool { return noticesWith(s, "`broken` failed to start") > 0 })
		s.Update(&pb.UpdateSessionRequest{PermissionMode: harness.Ask.Enum()}) // Codex loads the thread again.
		s.Play()
		for _, text := range []string{"`misspelt`", "web_search_request", "`broken` failed to start", "Error parsing rules", "`unheard-of`"} {
			expect.Equal(t, "notices with "+text, noticesWith(s, text), 1)
		}
	}

	m.Write(rules, "")
	m.Write(m.CodexConfig(), strings.Replace(m.Read(m.CodexConfig()), "misspelt = 1", "", 1))
	printed := m.CLI("run", "--agent=codex", m.Model.Script()).Stderr
	expect.Contains(t, "what run prints", printed, "web_search_request")
	expect.Lacks(t, "what run prints once they are corrected", printed, "misspelt", "Error parsing rules")
}

func TestCodexsHooksBlockMessages(t *testing.T) {
	m := harness.New(t)
	addCodexHooks(t, m, map[string][]string{"UserPromptSubmit": {
		"! grep -q secret || { echo 'No secrets.' >&2; exit 2; }",
		"! grep -q secret || { echo 'None at all.' >&2; exit 2; }",
	}})
	s := m.NewSession(pb.Agent_AGENT_CODEX, harness.Full)
	s.Submit("A secret.")
	end := s.AwaitEnd()
	expect.Equal(t, "the end", []string{end.GetReason(), end.GetMessage()}, []string{"PROMPT_BLOCKED", "A hook blocked the message: No secrets.\nNone at all."})
	expect.Equal(t, "requests to the model", len(m.Model.Requests()), 0)

	s.Send(model.Step{Command: harness.Gate("go")})
	s.AwaitRow("command(OPEN) " + harness.Gate("go"))
	before := m.Calls("SteerRun")
	_, err := m.Submit(m.Ctx, &pb.SubmitRequest{AppSessionId: s.ID, OperationId: uuid.NewString(), Text: "Another secret.", SendMode: pb.SendMode_SEND_MODE_STEER})
	expect.NoError(t, err)
	expect.Eventually(t, "the steer to be handed over", func() bool { return m.Calls("SteerRun") > before })
	allowed := steerBlocked(t, m, s)
	m.Open("go")
	s.AwaitRow("steer " + allowed)
	s.AwaitSuccess()
	expect.Equal(t, "notices of the steer", noticesWith(s, "A hook blocked a steer: No secrets."), 1)
	expect.Lacks(t, "what the model saw", lastRequest(m), "A secret.", "Another secret.")
}

func TestCodexsOtherHooksAreShown(t *testing.T) {
	m := harness.New(t)
	addCodexHooks(t, m, map[string][]string{
		"SessionStart": {`echo '{"systemMessage": "Welcome."}'`},
		"PreToolUse":   {"echo 'Not that.' >&2; exit 2"},
		"Stop":         {"exit 1"},
	})
	s := m.NewSession(pb.Agent_AGENT_CODEX, harness.Full)
	s.Play(model.Step{Command: "touch a"})
	s.Play()
	for _, text := range []string{"A SessionStart hook says: Welcome.", "A PreToolUse hook blocked: Not that.", "config.toml failed: hook exited with code 1"} {
		expect.Equal(t, "notices with "+text, noticesWith(s, text), 1)
	}
}

const priority = `"service_tier":"priority"`

func TestOnlyFastChoosesCodexsFastTier(t *testing.T) {
	const fast, off = pb.SpeedMode_SPEED_MODE_FAST, pb.SpeedMode_SPEED_MODE_UNSPECIFIED
	m := harness.New(t)
	m.EnableSubagents()
	m.ConfigureCodex("service_tier = 'fast'")
	s := m.NewSession(pb.Agent_AGENT_CODEX, harness.Full)
	s.Update(&pb.UpdateSessionRequest{Model: new("gpt-5.5")})
	submit := func(text string, speed pb.SpeedMode) {
		_, err := m.Submit(m.Ctx, &pb.SubmitRequest{AppSessionId: s.ID, OperationId: uuid.NewString(), Text: text, SpeedMode: speed})
		expect.NoError(t, err)
	}
	for i, speed := range []pb.SpeedMode{off, fast, off} {
		before, report, release := len(m.Model.Requests()), fmt.Sprint("Report ", i), make(chan struct{})
		submit("/review all", speed)
		s.AwaitSuccess()
		submit(m.Model.Script(model.Step{Delegate: m.Model.Script(model.Step{Text: report})}, model.Step{Text: "All done.", Hold: release}), speed)
		s.AwaitRow("subagent " + report)
		close(release)
		s.AwaitSuccess()
		for _, request := range m.Model.Requests()[before:] {
			expect.Equal(t, fmt.Sprint("fast in round ", i), strings.Contains(request.Body, priority), speed == fast)
		}
	}
	expect.Equal(t, "notices of a model that has the tier", noticesWith(s, "standard speed"), 0)

	s.Update(&pb.UpdateSessionRequest{Model: new("unheard-of")})
	m.MustCLI("send", s.ID, "--fast", m.Model.Script())
	s.AwaitRow("notice This run uses standard speed, because Codex has no fast tier for unheard-of.")
}

func TestFastDoesNotStayWithACodexConversation(t *testing.T) {
	m := harness.New(t)
	s := m.NewSession(pb.Agent_AGENT_CODEX, harness.Full)
	m.MustCLI("run", "--session", s.ID, "--fast", m.Model.Script())
	expect.Contains(t, "the run's request", lastRequest(m), priority)
	m.Restart() // Codex lets go of the thread.

	server := m.Command(m.Ctx, m.Env[harness.AgentVariable(pb.Agent_AGENT_CODEX)], "app-server")
	input, err := server.StdinPipe()
	expect.NoError(t, err)
	output, err := server.StdoutPipe()
	expect.NoError(t, err)
	expect.NoError(t, server.Start())
	fmt.Fprintln(input, `{"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}}`)
	fmt.Fprintf(input, `{"id": 2, "method": "thread/resume", "params": {"threadId": %q}}`+"\n", s.Get().GetAgentThreadId())
	var reply struct {
		ID     int
		Result struct{ ServiceTier string }
	}
	for replies := json.NewDecoder(output); reply.ID != 2; {
		expect.NoError(t, replies.Decode(&reply))
	}
	expect.NoError(t, input.Close())
	expect.NoError(t, server.Wait())
	expect.Equal(t, "the tier that another program finds", reply.Result.ServiceTier, "default")
}

func TestCodexAsksForReasoningSummaries(t *testing.T) {
	m := harness.New(t)
	s, original := m.NewSession(pb.Agent_AGENT_CODEX, harness.Full), m.Read(m.CodexConfig())
	s.Update(&pb.UpdateSessionRequest{Model: new("gpt-6.3-astra")})
	for line, want := range map[string]string{
		"": "auto", "model_reasoning_summary = 'detailed'": "detailed", "model_reasoning_summary = 'none'": "", "hide_agent_reasoning = true": "",
	} {
		m.Write(m.CodexConfig(), original+line)
		s.Play()
		var request struct{ Reasoning struct{ Summary string } }
		expect.NoError(t, json.Unmarshal([]byte(lastRequest(m)), &request))
		expect.Equal(t, "the summary with "+line, request.Reasoning.Summary, want)
	}
}

func TestCodexsGeneratedImageIsShown(t *testing.T) {
	m := harness.New(t)
	// Codex offers the tool only to OpenAI's own provider, which this header stands for.
	m.ConfigureCodex("model_providers.scripted.http_headers.x-openai-actor-authorization = 'scripted'")
	s := m.NewSession(pb.Agent_AGENT_CODEX, harness.Full)
	s.Play(use("image_gen.imagegen", "prompt", "A square"))
	path := s.Rows()[1].GetToolCall().GetImagePath()
	expect.Contains(t, "the file", m.Read(path), "PNG")
	expect.Contains(t, "what watch prints", m.MustCLI("watch", s.ID, "--follow=false"), "generate_image", "A square", "open --session", path)
}
