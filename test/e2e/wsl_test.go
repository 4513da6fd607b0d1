package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
)

func TestUnderWSLTheBrowserGetsAWindowsPath(t *testing.T) {
	m := harness.Start(t)
	programs, opened := filepath.Join(m.Root, "windows"), filepath.Join(m.Root, "opened")
	for name, script := range map[string]string{
		"wslpath":      `test "$1" = -w && printf '//wsl.localhost/Ubuntu%s\n' "$2" | tr / '\\'`,
		"explorer.exe": `printf %s "$1" >"$OPENED.new" && mv "$OPENED.new" "$OPENED"`,
	} {
		m.Write(filepath.Join(programs, name), "#!/bin/sh\n"+script)
		expect.NoError(t, os.Chmod(filepath.Join(programs, name), 0o700))
	}
	m.Env["PATH"] = programs + ":" + m.Env["PATH"]
	m.Env["WSL_DISTRO_NAME"], m.Env["DISPLAY"], m.Env["OPENED"] = "Ubuntu", ":0", opened

	expect.Lacks(t, "open", m.CLI("open").Stderr, "No browser was started")
	expect.Eventually(t, "the browser to be started", func() bool { return m.Exists(opened) })
	path, forWindows := strings.CutPrefix(m.Read(opened), `\\wsl.localhost\Ubuntu`)
	expect.Equal(t, "Windows can follow "+m.Read(opened), forWindows, true)
	expect.Contains(t, "the file", m.Read(strings.ReplaceAll(path, `\`, "/")), m.Status().GetUrl()+"/#code=")
}
