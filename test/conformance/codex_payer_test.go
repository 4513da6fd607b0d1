package conformance_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

// billCodex makes Codex sign its requests, and returns what the latest was signed with.
func billCodex(t *testing.T, m *harness.Mesh) (latest func() string) {
	t.Helper()
	scripted, err := url.Parse(m.Model.URL)
	expect.NoError(t, err)
	var signature atomic.Value
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/responses", func(w http.ResponseWriter, r *http.Request) {
		signature.Store(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		httputil.NewSingleHostReverseProxy(scripted).ServeHTTP(w, r)
	})
	for path, reply := range map[string]string{
		"/v1/user-auth-credential/whoami": `{"email": "robot@example.com", "chatgpt_user_id": "u", "chatgpt_account_id": "a",
			"chatgpt_plan_type": "pro", "chatgpt_account_is_fedramp": false}`,
		"/backend-api/wham/accounts/check": `{"accounts": [{"id": "a", "workspace_backend_origin": "https://127.0.0.1", "account_routing_override": "NO_CONSTRAINT"}]}`,
	} {
		routes.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, reply) })
	}
	provider := httptest.NewServer(routes)
	t.Cleanup(provider.Close)

	m.Write(m.CodexConfig(), strings.ReplaceAll(m.Read(m.CodexConfig()), m.Model.URL, provider.URL))
	m.ConfigureCodex(fmt.Sprintf("model_providers.scripted.requires_openai_auth = true\nchatgpt_base_url = '%s/backend-api'", provider.URL))
	m.Env["CODEX_AUTHAPI_BASE_URL"] = provider.URL
	return func() string { return signature.Load().(string) }
}

func signInToCodex(t *testing.T, m *harness.Mesh, key string) {
	t.Helper()
	login := m.Homebase(m.Ctx, "login", "--agent", "codex", "--", "--with-api-key")
	login.Stdin = strings.NewReader(key)
	if result := m.Run(login); result.Status != 0 {
		t.Fatalf("homebase login: %+v", result)
	}
}

func TestCodexBillsTheProfilesOwnSignIn(t *testing.T) {
	m := harness.New(t)
	m.EnableSubagents() // Codex offers to upgrade a model that it knows.
	billed := billCodex(t, m)
	m.Env["CODEX_ACCESS_TOKEN"], m.Env["CODEX_API_KEY"], m.Env["OPENAI_API_KEY"] = "at-exported", "sk-exported", "sk-exported"
	s := m.NewSession(pb.Agent_AGENT_CODEX, harness.Full)
	check := func(when, signature, payer string) {
		t.Helper()
		s.Play()
		listed, err := m.ListAgents(m.Ctx, &pb.ListAgentsRequest{Agent: pb.Agent_AGENT_CODEX})
		expect.NoError(t, err)
		status := listed.GetAgents()[0]
		expect.Equal(t, when, []string{billed(), status.GetPayer(), status.GetCredentialVariable()}, []string{signature, payer, "CODEX_ACCESS_TOKEN"})

		typed := m.Model.Script()
		resume := m.ResumeInTerminal(s, typed)
		expect.Eventually(t, "a turn in the terminal", func() bool { return slices.Contains(m.Model.Prompts(), typed) })
		expect.Equal(t, "in the terminal, "+when, billed(), signature)
		expect.NoError(t, resume.Process.Signal(syscall.SIGTERM))
		_ = resume.Wait()
	}
	const token = "the token of robot@example.com in CODEX_ACCESS_TOKEN"
	check("without a sign-in", "at-exported", token)

	signInToCodex(t, m, "sk-own")
	check("with one", "sk-own", "the API key that it has stored")

	_, err := m.UpdateProfile(m.Ctx, &pb.UpdateProfileRequest{Agent: pb.Agent_AGENT_CODEX, PreferEnvironment: new(true)})
	expect.NoError(t, err)
	check("with the environment chosen", "at-exported", token)
}

func TestNoWrapperOrWorkloadIdentityOutranksACodexSignIn(t *testing.T) {
	m := harness.New(t)
	billed := billCodex(t, m)
	m.Write(filepath.Join(m.Home, ".codex", "auth.json"), `{"OPENAI_API_KEY": "sk-own"}`)
	m.Env["OPENAI_FEDERATION_RULE_ID"], m.Env["OPENAI_IDENTITY_TOKEN_FILE"] = "rule", m.Path("identity")
	s := m.NewSession(pb.Agent_AGENT_CODEX, harness.Full)
	s.Play()
	expect.Equal(t, "beside a workload identity", billed(), "sk-own")

	m.MustCLI("trust")
	m.MustCLI("project", "set", "--wrapper", "env CODEX_ACCESS_TOKEN=at-wrapped WRAPPED=yes")
	s.Play(model.Step{Command: "touch $WRAPPED"})
	expect.Equal(t, "under a wrapper", []any{m.Exists("yes"), billed()}, []any{true, "sk-own"})
}

func TestANewCodexSignInPaysForTheNextRun(t *testing.T) {
	m := harness.New(t)
	billed := billCodex(t, m)
	m.Up()
	signInToCodex(t, m, "sk-first")
	busy, s := m.NewSession(pb.Agent_AGENT_CODEX, harness.Full), m.NewSession(pb.Agent_AGENT_CODEX, harness.Full)
	s.Play()
	m.Write(filepath.Join(m.Home, ".codex", "auth.json"), `{"OPENAI_API_KEY": "sk-second"}`)
	s.Play()
	expect.Equal(t, "after its file was replaced", billed(), "sk-second")

	busy.Play(model.Step{Command: harness.Sleep, Background: true})
	signInToCodex(t, m, "sk-third")
	s.Play()
	expect.Equal(t, "after a login, beside other work", []any{billed(), len(m.Find(harness.Sleep))}, []any{"sk-third", 1})
}

func TestAWrappersFailureIsNotRememberedAsACodexSignIn(t *testing.T) {
	m := harness.New(t)
	billed := billCodex(t, m)
	m.Write("wrapper", "#!/bin/sh\n[ -e allowed ] || exit 1\nCODEX_ACCESS_TOKEN=at-wrapped exec \"$@\"\n")
	s := m.NewSession(pb.Agent_AGENT_CODEX, harness.Full)
	m.MustCLI("trust")
	m.MustCLI("project", "set", "--wrapper", m.Path("wrapper"))
	s.Send()
	expect.Equal(t, "while the wrapper fails", s.AwaitEnd().GetReason(), "AGENT_EXITED")

	m.Write("allowed", "")
	m.NewSession(pb.Agent_AGENT_CODEX, harness.Full).Play()
	expect.Equal(t, "once it works", billed(), "at-wrapped")
}
