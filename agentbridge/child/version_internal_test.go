package child

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/homebase/homebase/agentbridge/registry"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/rig"
)

func TestOlder(t *testing.T) {
	for version, want := range map[string]bool{
		"0.162.9": true, "0.99.0": true, "0.163.0-alpha.2": true,
		"0.163.0": false, "0.163.1": false, "0.164.0-alpha.1": false, "0.1000.0": false, "1.0.0": false,
		"": false, "nightly": false, sourceBuild: false,
	} {
		expect.Equal(t, version+" is older than 0.163.0", older(version, "0.163.0"), want)
	}
}

func TestFindVersion(t *testing.T) {
	for _, test := range []struct{ name, printed, want string }{
		{"codex", "codex-cli 0.177.4\n", "0.177.4"},
		{"codex", "codex-cli 0.178.0-alpha.3\n", "0.178.0-alpha.3"},
		{"claude", "2.1.257 (Claude Code)\n", "2.1.257"},
		{"claude", "\x1b]0;shell 5.9.1\x072.1.257 (Claude Code)\n", "2.1.257"},
		{"codex", "Using node v20.1.0\ncodex-cli 0.177.4\nLeft shell 1.0.0\n", "0.177.4"},
		{"codex", "wrapper 1.0.0: codex-cli 0.177.4", "0.177.4"},
		{"codex", "Using node v0.1.0\n", ""},
	} {
		expect.Equal(t, test.printed, findVersion(test.printed, test.name), test.want)
	}
}

func TestUpgradeCommandIsThatOfTheInstaller(t *testing.T) {
	program := Program(registry.Claude.Program)
	for installed, want := range map[string]string{
		"homebrew/lib/node_modules/@anthropic-ai/claude-code/cli.js":            "npm install -g @anthropic-ai/claude-code@latest",
		"homebrew/Cellar/node/24.1.0/lib/node_modules/@anthropic-ai/x/cli.js":   "npm install -g @anthropic-ai/claude-code@latest",
		".bun/install/global/node_modules/@anthropic-ai/claude-code/claude.exe": "bun add -g @anthropic-ai/claude-code@latest",
		"Library/pnpm/claude":                            "pnpm add -g @anthropic-ai/claude-code@latest",
		".volta/bin/volta-shim":                          "volta install @anthropic-ai/claude-code@latest",
		"homebrew/Caskroom/claude-code@latest/2.1.1/app": "brew upgrade claude-code@latest",
		".local/share/claude/versions/2.1.1":             "claude update",
		".claude/local/node_modules/.bin/claude":         "claude update",
	} {
		root := t.TempDir()
		link := filepath.Join(root, "claude")
		expect.NoError(t, rig.WriteFile(filepath.Join(root, installed), ""))
		expect.NoError(t, os.Symlink(installed, link))
		expect.Equal(t, installed, program.upgradeCommand(link), want)
	}
}

func TestOnlyAnAgentThatGaveNoVersionIsAskedForIt(t *testing.T) {
	folder := t.TempDir()
	path, asked := filepath.Join(folder, "sample"), filepath.Join(folder, "asked")
	expect.NoError(t, rig.WriteFile(path, "#!/bin/sh\ntest \"$1\" = --version || exec cat\ntouch "+asked+"\necho sample 1.9.0\n"))
	t.Setenv("SAMPLE_BIN", path)
	launcher, err := NewLauncher(t.TempDir(), func() {})
	expect.NoError(t, err)
	defer launcher.Close()
	process, err := launcher.Start(Program{Title: "Sample", Name: "sample", Variable: "SAMPLE_BIN", Oldest: "1.10.0"}, nil, nil)
	expect.NoError(t, err)

	_, err = process.CheckVersion(t.Context(), "1.10.0")
	expect.NoError(t, err)
	_, err = os.Stat(asked)
	expect.Equal(t, "it was spared the question", os.IsNotExist(err), true)

	version, err := process.CheckVersion(t.Context(), "")
	expect.Equal(t, "version, reason and exit", []any{version, expect.Reason(nil, err), process.Exited()}, []any{"1.9.0", "AGENT_TOO_OLD", true})
	expect.Contains(t, "error", err.Error(), "Sample 1.9.0", "1.10.0 or later", path, "`sample update`")
}
