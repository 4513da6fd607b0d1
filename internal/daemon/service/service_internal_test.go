package service

import (
	"encoding/xml"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/rig"
)

const odd = `/100%h "it's" $HOME <&> \ ü`

func TestSystemdReadsTheUnitAsMeant(t *testing.T) {
	userHome := t.TempDir()
	unit := newSystemd(userHome, odd)
	expect.NoError(t, rig.WriteFile(unit.Path(), unit.define(odd, []string{odd, "service", "run"})))
	verify := exec.CommandContext(t.Context(), harness.Optional(t, "systemd-analyze"), "--user", "--man=no", "verify", unit.Path())
	// At this level it prints all that it has understood.
	verify.Env = []string{"HOME=" + userHome, "XDG_RUNTIME_DIR=" + userHome, "LANG=C.UTF-8", "SYSTEMD_LOG_LEVEL=debug", "SYSTEMD_LOG_TARGET=console"}
	output, err := verify.CombinedOutput()
	expect.NoError(t, err)
	expect.Contains(t, "the unit", string(output), "Environment: HOMEBASE_HOME="+odd+"\n", "Restart: on-failure", "KillMode: mixed", "OOMPolicy: continue",
		`Command Line: /bin/sh -c "exec \"\$\$0\" \"\$\$@\"" "/100%h \"it's\" \$\$HOME <&> \\ ü" service run`)
	expect.Lacks(t, "complaints", string(output), unit.Path()+":")
}

func TestThePropertyListKeepsItsWords(t *testing.T) {
	var list struct {
		Words []string `xml:"dict>array>string"`
		Home  string   `xml:"dict>dict>string"`
	}
	expect.NoError(t, xml.Unmarshal([]byte(launchd{}.define(odd, []string{odd, "service"})), &list))
	expect.Equal(t, "words", append(list.Words, list.Home), []string{odd, "service", odd})
}

func TestADefinitionGivesItsCommandBack(t *testing.T) {
	words := []string{odd, "$$ %%", "--listen="}
	for _, m := range []manager{systemd{}, launchd{}} {
		expect.Equal(t, "words", m.commandOf(m.define(odd, words)), words)
		expect.Equal(t, "words of no file", len(m.commandOf("")), 0)
	}
}

func TestEachDataFolderHasItsOwnService(t *testing.T) {
	name := func(dir home.Dir) string { return filepath.Base(newSystemd("/home/me", dir).Path()) }
	expect.Equal(t, "the usual one", name("/home/me/.local/share/homebase"), "homebase.service")
	expect.Equal(t, "two others are the same", name("/a") == name("/b"), false)
}
