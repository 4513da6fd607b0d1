package confine_test

import (
	"path/filepath"
	"testing"

	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/services/files/confine"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/rig"
)

func TestSecretsAreKnownInEverySpellingThatAMacOpens(t *testing.T) {
	folder := t.TempDir()
	expect.NoError(t, rig.WriteFile(filepath.Join(folder, "config.toml"), ""))
	for name, want := range map[string]bool{
		".CREDENTIALS.JSON": true, ".Claude.json.backup": true, "Auth.JSON": true,
		".credential\u017f.json": true, "auth.j\u017fon": true, ".cla\u200cude.json": true,
		"credentials.json": false, "author.json": false,
	} {
		expect.Equal(t, name, confine.Secrets{}.Hold(filepath.Join(folder, name)), want)
	}
}

func TestEveryAgentsCredentialsAreSecret(t *testing.T) {
	root := t.TempDir()
	t.Setenv("HOME", filepath.Join(root, "home"))
	t.Setenv("CODEX_HOME", filepath.Join(root, "codex"))
	t.Setenv("CLAUDE_CONFIG_DIR", filepath.Join(root, "claude"))
	secrets := confine.SecretsOf(home.Dir(filepath.Join(root, "data")))
	for _, folder := range []string{"home/.codex", "home/.claude", "codex", "claude"} {
		for _, name := range []string{"auth.json", ".credentials.json", ".claude.json", "backups"} {
			expect.Equal(t, folder+"/"+name, secrets.Hold(filepath.Join(root, folder, name)), true)
		}
	}
	for path, want := range map[string]bool{
		"home/.claude.json": true, "home/.codex/config.toml": false, "project/auth.json": false, "project/backups": false,
	} {
		expect.Equal(t, path, secrets.Hold(filepath.Join(root, path)), want)
	}
}
