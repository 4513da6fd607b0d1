package conformance_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

// signClaudeIn gives the default profile a subscription, whose token is "subscription".
func signClaudeIn(m *harness.Mesh, expires time.Time) {
	m.Write(filepath.Join(m.Home, ".claude", ".credentials.json"), fmt.Sprintf(`{"claudeAiOauth": {"accessToken": "subscription",
		"refreshToken": "renew", "scopes": ["user:inference", "user:profile"], "subscriptionType": "max", "expiresAt": %d}}`, expires.UnixMilli()))
}

func nextYear() time.Time { return time.Now().AddDate(1, 0, 0) }

// paidWith plays a turn, and returns the credential that the model was sent.
func paidWith(m *harness.Mesh, s *harness.Session, steps ...model.Step) string {
	s.Play(steps...)
	requests := m.Model.Requests()
	return requests[len(requests)-1].Credential
}

func TestClaudesOwnSignInPaysUnlessTheUserChooses(t *testing.T) {
	t.Parallel()
	for _, variable := range []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"} {
		t.Run(variable, func(t *testing.T) {
			m := harness.New(t)
			delete(m.Env, "CLAUDE_CODE_OAUTH_TOKEN")
			m.Env[variable] = "exported"
			s := m.NewSession(pb.Agent_AGENT_CLAUDE, harness.Full)
			expect.Equal(t, "with no sign-in", paidWith(m, s), "exported")

			signClaudeIn(m, nextYear())
			expect.Equal(t, "after a sign-in in the terminal", paidWith(m, s), "subscription")
			expect.Contains(t, "doctor", m.MustCLI("doctor"), "billed to: the Claude Max subscription", variable+" is used only without a sign-in")

			chosen := m.MustCLI("profile", "set", "--agent=claude", "default", "--pay-with=environment")
			expect.Contains(t, "the choice", chosen, " in "+variable+" pays")
			m.Restart()
			expect.Equal(t, "once chosen", paidWith(m, s), "exported")
			m.MustCLI("profile", "set", "--agent=claude", "default", "--pay-with=sign-in")
			expect.Equal(t, "once chosen back", paidWith(m, s), "subscription")
		})
	}
}

func TestAKeyFromTheWrapperServesCommandsAndIsNotBilled(t *testing.T) {
	m := harness.New(t)
	signClaudeIn(m, nextYear())
	m.Env["CLAUDE_ENV_FILE"] = filepath.Join(m.Home, "own-variables")
	m.Write(m.Env["CLAUDE_ENV_FILE"], "export OWN=kept\n")
	s := m.NewSession(pb.Agent_AGENT_CLAUDE, harness.Full)
	m.MustCLI("trust")
	m.MustCLI("project", "set", "--wrapper=env ANTHROPIC_API_KEY=for-the-app")

	expect.Equal(t, "paid with", paidWith(m, s, model.Step{Command: `echo "$ANTHROPIC_API_KEY $OWN" > seen`}), "subscription")
	expect.Equal(t, "what a command has", m.Read("seen"), "for-the-app kept\n")

	handed, err := m.HandOver(m.Ctx, &pb.HandOverRequest{AppSessionId: s.ID})
	expect.NoError(t, err)
	words := handed.GetLaunch().GetWords()
	terminal := m.Run(m.Command(m.Ctx, words[0], append(words[1:], "--print", m.Model.Script())...))
	requests := m.Model.Requests()
	expect.Equal(t, "in the terminal", []any{terminal.Status, requests[len(requests)-1].Credential}, []any{0, "subscription"})
}

func TestClaudesSignInIsNotSentToAnotherServer(t *testing.T) {
	m := harness.New(t)
	signClaudeIn(m, nextYear())
	delete(m.Env, "CLAUDE_CODE_OAUTH_TOKEN")
	// The model is also the proxy, and so answers for this name.
	m.Env["ANTHROPIC_BASE_URL"], m.Env["ANTHROPIC_AUTH_TOKEN"] = "http://gateway.test", "for-the-gateway"
	s := m.NewSession(pb.Agent_AGENT_CLAUDE, harness.Full)
	expect.Equal(t, "paid with", paidWith(m, s), "for-the-gateway")

	delete(m.Env, "ANTHROPIC_BASE_URL")
	writeClaudeSettings(m, `{"env": {"ANTHROPIC_BASE_URL": "http://gateway.test"}}`)
	m.Restart()
	s.Send()
	expect.Contains(t, "with the server in its settings", s.AwaitEnd().GetMessage(), "another server", "--pay-with environment")
	for _, request := range m.Model.Requests() {
		expect.Equal(t, "credential", request.Credential, "for-the-gateway")
	}
}

func TestListingAgentsLetsClaudeRenewItsSignIn(t *testing.T) {
	m := harness.New(t)
	signClaudeIn(m, time.Now().Add(-time.Hour))
	renewing, answer := make(chan struct{}), make(chan struct{})
	var once sync.Once
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.Host, "platform.claude.com") {
			once.Do(func() { close(renewing) })
			select {
			case <-answer:
			case <-m.Ctx.Done():
			}
		}
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(func() { go proxy.Close() })
	m.Env["HTTPS_PROXY"] = proxy.URL
	delete(m.Env, "CLAUDE_CODE_OAUTH_TOKEN")
	m.Up()
	locks := func() []string {
		found, _ := filepath.Glob(filepath.Join(m.Home, ".claude", ".oauth*.lock"))
		return found
	}

	_, err := m.ListAgents(m.Ctx, &pb.ListAgentsRequest{Agent: pb.Agent_AGENT_CLAUDE})
	expect.NoError(t, err)
	select {
	case <-renewing:
	case <-m.Ctx.Done():
		t.Fatal("Claude never asked for a new token")
	}
	expect.Equal(t, "processes and locks while it waits", []int{len(m.AgentPIDs(pb.Agent_AGENT_CLAUDE)), len(locks())}, []int{1, 1})
	close(answer)
	expect.Eventually(t, "Claude to exit", func() bool { return len(m.AgentPIDs(pb.Agent_AGENT_CLAUDE)) == 0 })
	expect.Equal(t, "locks left", locks(), nil)
}

func TestAWrappersKeyIsNotReplacedByTheSignInAtAnotherServer(t *testing.T) {
	m := harness.New(t)
	signClaudeIn(m, nextYear())
	delete(m.Env, "CLAUDE_CODE_OAUTH_TOKEN")
	writeClaudeSettings(m, `{"env": {"ANTHROPIC_BASE_URL": "http://gateway.test"}}`)
	s := m.NewSession(pb.Agent_AGENT_CLAUDE, harness.Full)
	m.MustCLI("trust")
	m.MustCLI("project", "set", "--wrapper=env UNRELATED=yes")
	expect.Equal(t, "with no key, as in the terminal", paidWith(m, s), "subscription")

	m.MustCLI("project", "set", "--wrapper=env ANTHROPIC_AUTH_TOKEN=for-the-gateway")
	_, err := m.HandOver(m.Ctx, &pb.HandOverRequest{AppSessionId: s.ID})
	expect.Contains(t, "a hand-over", fmt.Sprint(err), "another server", "--pay-with environment")

	s = m.NewSession(pb.Agent_AGENT_CLAUDE, harness.Full)
	s.Send()
	expect.Contains(t, "a run", s.AwaitEnd().GetMessage(), "another server", "--pay-with environment")
}

func TestACloudProvidersGatewayGetsTheEnvironmentsToken(t *testing.T) {
	m := harness.New(t)
	var signature atomic.Value
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "/invoke") {
			signature.Store(r.Header.Get("Authorization"))
		}
		w.WriteHeader(http.StatusBadRequest)
	}))
	t.Cleanup(gateway.Close)
	delete(m.Env, "CLAUDE_CODE_OAUTH_TOKEN")
	m.Env["CLAUDE_CODE_USE_BEDROCK"], m.Env["CLAUDE_CODE_SKIP_BEDROCK_AUTH"] = "1", "1"
	m.Env["ANTHROPIC_BEDROCK_BASE_URL"], m.Env["ANTHROPIC_AUTH_TOKEN"] = gateway.URL, "for-the-gateway"
	m.Env["AWS_REGION"], m.Env["AWS_EC2_METADATA_DISABLED"] = "us-east-1", "true"
	s := m.NewSession(pb.Agent_AGENT_CLAUDE, harness.Full)
	s.Send()
	s.AwaitEnd()
	expect.Equal(t, "signed with", signature.Load(), any("Bearer for-the-gateway"))
}

func TestAKeyHelperThatIsAddedLaterOutranksTheEnvironment(t *testing.T) {
	m := harness.New(t)
	delete(m.Env, "CLAUDE_CODE_OAUTH_TOKEN")
	m.Env["ANTHROPIC_API_KEY"] = "exported"
	s := m.NewSession(pb.Agent_AGENT_CLAUDE, harness.Full)
	expect.Equal(t, "at first", paidWith(m, s), "exported")
	writeClaudeSettings(m, `{"apiKeyHelper": "echo own"}`)
	expect.Equal(t, "with the helper", paidWith(m, s), "own")
}
