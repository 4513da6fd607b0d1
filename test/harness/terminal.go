package harness

import (
	"os/exec"
	"path/filepath"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/model"
)

// Terminal prepares an agent's own command line for one prompt, with nothing to
// approve. Without a thread it begins a conversation.
func (m *Mesh) Terminal(agent pb.Agent, threadID, prompt string) *exec.Cmd {
	args, resume := []string{"exec", "--sandbox=danger-full-access"}, "resume"
	if agent == pb.Agent_AGENT_CLAUDE {
		args, resume = []string{"--print", "--permission-mode=acceptEdits", "--allowedTools=Bash"}, "--resume"
	}
	if threadID != "" {
		args = append(args, resume, threadID)
	}
	return m.Command(m.Ctx, m.Env[AgentVariable(agent)], append(args, "--", prompt)...)
}

// PlayInTerminal is Session.Play without Homebase.
func (m *Mesh) PlayInTerminal(agent pb.Agent, threadID string, steps ...model.Step) (prompt string) {
	m.t.Helper()
	prompt = m.Model.Script(steps...)
	if result := m.Run(m.Terminal(agent, threadID, prompt)); result.Status != 0 {
		m.t.Fatalf("%s in a terminal: %+v", agent, result)
	}
	return prompt
}

// Importable returns the project's conversations that have no session.
func (m *Mesh) Importable() []*pb.Conversation {
	m.t.Helper()
	listed, err := m.ListImportable(m.Ctx, &pb.ListImportableRequest{ProjectDirectory: m.Project})
	expect.NoError(m.t, err)
	expect.Equal(m.t, "problems", listed.GetProblems(), nil)
	return listed.GetConversations()
}

// Import returns the session of a conversation.
func (m *Mesh) Import(agent pb.Agent, threadID string) *Session {
	m.t.Helper()
	imported, err := m.ImportSession(m.Ctx, &pb.ImportSessionRequest{ProjectDirectory: m.Project, Agent: agent, ThreadId: threadID})
	expect.NoError(m.t, err)
	return m.Session(imported.GetSession().GetId())
}

// Transcript returns the path of the file in which an agent saves a conversation.
func (m *Mesh) Transcript(agent pb.Agent, threadID string) string {
	m.t.Helper()
	pattern := ".codex/sessions/*/*/*/*"
	if agent == pb.Agent_AGENT_CLAUDE {
		pattern = ".claude/projects/*/"
	}
	found, err := filepath.Glob(filepath.Join(m.Home, pattern+threadID+".jsonl"))
	expect.NoError(m.t, err)
	if len(found) != 1 {
		m.t.Fatalf("the transcripts of %s are: %s", threadID, strings.Join(found, ", "))
	}
	return found[0]
}
