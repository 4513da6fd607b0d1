package registry_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/homebase/homebase/agentbridge/registry"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

func TestEveryAgentOfTheAPIIsDescribed(t *testing.T) {
	expect.Equal(t, "descriptors", len(registry.All()), len(pb.Agent_name)-1)
	for i, agent := range registry.All() {
		expect.Equal(t, "ID", agent.ID, pb.Agent(i+1))
		expect.Equal(t, "name", "AGENT_"+strings.ToUpper(agent.Name), agent.ID.String())
		expect.Equal(t, "it is looked up", registry.Lookup(agent.ID) == agent, true)
	}
	expect.Equal(t, "no agent is unspecified", registry.Lookup(pb.Agent_AGENT_UNSPECIFIED) == nil, true)
}

// An empty field would silently leave a project trusted, or a sign-in readable.
func TestNoDescriptorLacksAField(t *testing.T) {
	for _, agent := range registry.All() {
		settings, credentials := agent.ProjectSettings, agent.Credentials
		for field, length := range map[string]int{
			"Title":                               len(agent.Title),
			"Variable":                            len(agent.Variable),
			"Package":                             len(agent.Package),
			"Tested":                              len(agent.Tested),
			"Oldest":                              len(agent.Oldest),
			"ProfileVariable":                     len(agent.ProfileVariable),
			"Folder":                              len(agent.Folder),
			"Modes":                               len(agent.Modes),
			"HistoryFiles":                        len(agent.HistoryFiles),
			"VariableFamilies":                    len(agent.VariableFamilies),
			"ProjectSettings.Files or Folders":    len(settings.Files) + len(settings.Folders),
			"Credentials.Files":                   len(credentials.Files),
			"Credentials.Patterns or FolderMarks": len(credentials.Patterns) + len(credentials.FolderMarks),
		} {
			if length == 0 {
				t.Errorf("%s lacks %s", agent.ID, field)
			}
		}
		for _, pattern := range credentials.Patterns {
			if _, err := filepath.Match(pattern, ""); err != nil || pattern != strings.ToLower(pattern) {
				t.Errorf("%s has the pattern %q, which matches nothing", agent.ID, pattern)
			}
		}
	}
}

func TestConfigFolders(t *testing.T) {
	t.Setenv("HOME", "/home/u")
	program := registry.Program{ProfileVariable: "SAMPLE_HOME", Folder: ".sample"}
	for _, test := range []struct {
		variable, profile, want string
		wantAll                 []string
	}{
		{"", "", "/home/u/.sample", []string{"/home/u/.sample"}},
		{"/set", "", "/set", []string{"/home/u/.sample", "/set"}},
		{"/set", "/work", "/work", []string{"/home/u/.sample", "/set"}},
	} {
		t.Setenv(program.ProfileVariable, test.variable)
		expect.Equal(t, "folder", program.ConfigFolder(&pb.AgentTarget{ProfileDirectory: test.profile}), test.want)
		expect.Equal(t, "folders", program.Folders(), test.wantAll)
	}
}

// Counting one would cost the project its AGENTS.md until the user trusts it.
func TestInstructionsNeedNoTrust(t *testing.T) {
	for _, agent := range registry.All() {
		expect.Equal(t, agent.Name, slices.Contains(agent.ProjectSettings.Harmless, "CLAUDE.md"), true)
	}
}

func TestASettingBelongsToTheAgentOfItsFolder(t *testing.T) {
	for path, want := range map[string]bool{"/p/.codex/config.toml": true, "/p/.claude/skills": false, "/p/.mcp.json": false, "/.codex/p/.mcp.json": false} {
		expect.Equal(t, path, registry.Codex.ProjectSettings.InFolder(path), want)
	}
}
