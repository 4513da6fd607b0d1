package project

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/rig"
)

func TestWhichFilesAreAgentSettings(t *testing.T) {
	for name, want := range map[string]bool{
		".mcp.json": true, ".claude/settings.json": true, ".claude/skills": true, ".codex/config.toml": true, ".codex/anything": true,
		".claude/CLAUDE.md": false, ".claude/worktrees": false, ".codex/.gitignore": false, ".codex/.DS_Store": false, "AGENTS.md": false,
	} {
		root := t.TempDir()
		path := filepath.Join(root, name)
		expect.NoError(t, rig.WriteFile(path, ""))
		expect.Equal(t, name, slices.Contains(agentSettings(filepath.Join(root, "below"), t.TempDir()), path), want)
	}
}
