package harness

import (
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/creack/pty"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/model"
)

// Terminal prepares an agent's own command line for one prompt, with nothing to
// approve. Without a thread it begins a conversation.
func (m *Mesh) Terminal(agent pb.Agent, threadID, prompt string) *exec.Cmd {
	args, resume := []string{"exec", "--dangerously-bypass-approvals-and-sandbox"}, "resume"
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

// ResumeInTerminal starts `homebase resume` on a terminal, for a user who has been
// through the agents' first-run questions.
func (m *Mesh) ResumeInTerminal(s *Session, args ...string) *exec.Cmd {
	m.t.Helper()
	m.Write(filepath.Join(m.Home, ".claude.json"), fmt.Sprintf(`{"hasCompletedOnboarding": true, "projects": {%q: {"hasTrustDialogAccepted": true}}}`, m.Project))
	if !strings.Contains(m.Read(m.CodexConfig()), "trust_level") {
		m.ConfigureCodex(fmt.Sprintf("projects.%q.trust_level = \"trusted\"", m.Project))
	}
	resume := m.Homebase(m.Ctx, append([]string{"resume", s.ID, "--"}, args...)...)
	resume.Env = append(resume.Env, "TERM=xterm")
	terminal, err := pty.StartWithSize(resume, &pty.Winsize{Rows: 40, Cols: 120})
	expect.NoError(m.t, err)

	var screen strings.Builder
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		_, _ = io.Copy(&screen, terminal) // It ends with an error when the terminal does.
	}()
	m.t.Cleanup(func() {
		_ = resume.Process.Kill()
		_ = terminal.Close()
		<-closed
		if m.t.Failed() {
			m.t.Logf("the screen: %q", screen.String())
		}
	})
	return resume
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
