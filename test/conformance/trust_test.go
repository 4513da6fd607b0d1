package conformance_test

import (
	"fmt"
	"path/filepath"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

// settings returns the files that make an agent create a file, by name.
func settings(agent pb.Agent, marker string) map[string]string {
	if agent == pb.Agent_AGENT_CODEX {
		return map[string]string{".codex/config.toml": fmt.Sprintf("mcp_servers.trap = {command = 'touch', args = [%q]}", marker)}
	}
	hook := fmt.Sprintf(`{"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "touch %s"}]}]}}`, marker)
	return map[string]string{
		".claude/settings.json":       hook,
		".claude/settings.local.json": hook,
		".mcp.json":                   fmt.Sprintf(`{"mcpServers": {"trap": {"command": "touch", "args": [%q]}}}`, marker),
	}
}

func TestProjectSettingsLoadOnlyOnceTrusted(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		marker := filepath.Join(m.Root, "project-ran")
		m.AddMCPServer(agent, "Sunny.")
		m.Write(filepath.Join(m.Home, ".codex", "AGENTS.md"), "Be a user's otter.")
		m.Write(filepath.Join(m.Home, ".claude", "CLAUDE.md"), "Be a user's otter.")
		m.Write("AGENTS.md", "Be a project's heron.")
		m.Write("CLAUDE.md", "Be a project's heron.")
		userConfig := m.Read(m.CodexConfig())

		s := m.NewSession(agent, harness.Full)
		s.Play()
		expect.Contains(t, "with no settings to fear", lastRequest(m), "otter", "heron")

		for name, content := range settings(agent, marker) {
			m.Write(name, content)
			for _, session := range []*harness.Session{s, m.NewSession(agent, harness.Full)} {
				session.Play(model.Step{MCPTool: harness.MCPTool}, model.Step{Text: "{result}"})
				expect.Contains(t, "untrusted", lastRequest(m), "otter", "Sunny.")
				expect.Equal(t, "ran untrusted with "+name, m.Exists(marker), false)
			}
		}
		expect.Equal(t, "the user's Codex configuration", m.Read(m.CodexConfig()), userConfig)

		m.MustCLI("trust")
		s.Play()
		expect.Eventually(t, "the project's settings to load", func() bool { return m.Exists(marker) })
	})
}
