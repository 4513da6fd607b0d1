package conformance_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
)

// holdsHistory reports whether a conversation is saved anywhere below a folder.
func holdsHistory(t *testing.T, folder, conversation string) (found bool) {
	expect.NoError(t, filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error {
		found = found || strings.HasSuffix(path, conversation+".jsonl")
		return nil // The agent may be removing its temporary files.
	}))
	return found
}

func TestProfilesAreSeparateAccounts(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		name := strings.ToLower(strings.TrimPrefix(agent.String(), "AGENT_"))
		// Only the second profile will be able to reach the model.
		config := m.Read(m.CodexConfig())
		expect.NoError(t, os.Remove(m.CodexConfig()))
		delete(m.Env, "CLAUDE_CODE_OAUTH_TOKEN")
		m.Up()
		m.MustCLI("profile", "add", "--agent", name, "work")
		folder := filepath.Join(m.Dir().Profiles(), name, "work")
		credentials := filepath.Join(folder, ".credentials.json")
		if agent == pb.Agent_AGENT_CODEX {
			credentials = filepath.Join(folder, "auth.json")
			m.Write(filepath.Join(folder, "config.toml"), config+"model_providers.scripted.requires_openai_auth = true\n")
		}
		statuses := func() []*pb.AgentStatus {
			listed, err := m.ListAgents(m.Ctx, &pb.ListAgentsRequest{Agent: agent})
			expect.NoError(t, err)
			return listed.GetAgents()
		}
		expect.Equal(t, "signed in at first", statuses()[1].GetSignedIn(), false)

		m.Write(credentials, map[pb.Agent]string{
			pb.Agent_AGENT_CODEX: `{"OPENAI_API_KEY": "scripted"}`,
			pb.Agent_AGENT_CLAUDE: fmt.Sprintf(`{"claudeAiOauth": {"accessToken": "scripted", "scopes": ["user:inference"], "expiresAt": %d}}`,
				time.Now().AddDate(1, 0, 0).UnixMilli()),
		}[agent])
		both := statuses()
		usual, work := both[0], both[1]
		expect.Equal(t, "the default profile", []any{usual.GetProfile(), usual.GetSignedIn()}, []any{"", false})
		expect.Contains(t, "its problem", usual.GetProblem(), "not signed in")
		expect.Equal(t, "the second profile", []any{work.GetProfile(), work.GetSignedIn(), work.GetProblem()}, []any{"work", true, ""})
		expect.Equal(t, "it has a version and models", []bool{work.GetVersion() != "", len(work.GetModels()) > 0}, []bool{true, true})

		created, err := m.CreateSession(m.Ctx, &pb.CreateSessionRequest{ProjectDirectory: m.Project, Agent: agent, Profile: "work"})
		expect.NoError(t, err)
		s := m.Session(created.GetSession().GetId())
		first := s.Play()
		m.Restart()
		s.Play()
		expect.Contains(t, "the conversation after a restart", lastRequest(m), first)
		conversation := s.Get().GetAgentThreadId()
		expect.Equal(t, "history in the profile, and at home",
			[]bool{holdsHistory(t, folder, conversation), holdsHistory(t, m.Home, conversation)}, []bool{true, false})
		expect.Equal(t, "capabilities", work.GetCapabilities(), s.Get().GetCapabilities())

		read := &pb.ReadContentRequest{ProjectDirectory: m.Project, Path: credentials, AllowExternalFile: true}
		expect.Equal(t, "reading its credentials", expect.Reason(m.ReadContent(m.Ctx, read)), "SECRET_FILE")
		expect.Equal(t, "removing it", expect.Reason(m.RemoveProfile(m.Ctx, &pb.RemoveProfileRequest{Agent: agent, Name: "work"})), "PROFILE_IN_USE")
	})
}
