package confine_test

import (
	"path/filepath"
	"testing"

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
