package daemon

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/rig"
)

func environment(ctx context.Context, t *testing.T, shell, home string, files map[string]string) (string, error) {
	for name, content := range files {
		expect.NoError(t, rig.WriteFile(filepath.Join(home, name), content))
	}
	found, err := shellEnvironment(ctx, shell, []string{"HOME=" + home, "PATH=/usr/bin:/bin", "BASE=kept"})
	return strings.Join(found, "|") + "|", err
}

func TestReadsBothKindsOfFile(t *testing.T) {
	const login = "printf 'noise\\0X=1\\0'; export LOGIN='two\nlines'\n"
	// A daemon that holds the output open until the test's folder is gone.
	const interactive = "echo noise; read answer; /bin/sh -c 'while test -d \"$HOME\"; do sleep 0.1; done &'; export INTERACTIVE=a=b\n"
	for shell, files := range map[string]map[string]string{
		"bash": {".bash_profile": login, ".bashrc": "[[ $- == *i* ]] || return\n" + interactive},
		"zsh":  {".zprofile": login, ".zshrc": interactive},
		"fish": {
			".config/fish/config.fish": "if status is-login\n" + login + "end\nif status is-interactive\n" + interactive + "end\n",
			// Or fish would begin to read every manual page.
			".local/share/fish/generated_completions/none": "", ".cache/fish/generated_completions/none": "",
		},
	} {
		t.Run(shell, func(t *testing.T) {
			found, err := environment(t.Context(), t, harness.Optional(t, shell), t.TempDir(), files)
			expect.NoError(t, err)
			expect.Contains(t, "environment", found, "BASE=kept|", "LOGIN=two\nlines|", "INTERACTIVE=a=b|")
			expect.Lacks(t, "environment", found, "noise", "X=1", readingVariable)
		})
	}
}

func TestKeepsWhatItLearnedBeforeAFileHung(t *testing.T) {
	ctx, giveUp := context.WithCancel(t.Context())
	home := t.TempDir()
	go func() {
		defer giveUp()
		expect.Eventually(t, ".bashrc to hang", func() bool {
			_, err := os.Stat(filepath.Join(home, "hung"))
			return err == nil
		})
	}()
	found, err := environment(ctx, t, "/bin/bash", home, map[string]string{".profile": "export LOGIN=1", ".bashrc": "touch ~/hung; sleep 600"})
	expect.Equal(t, "error", err.Error(), "the interactive start-up files of /bin/bash took too long")
	expect.Contains(t, "environment", found, "LOGIN=1|")
}

func TestFallsBackIfEnvFails(t *testing.T) {
	// As on a system whose env lacks the option.
	profile := readingVariable + "=${" + readingVariable + "/-0/--unknown}"
	found, err := environment(t.Context(), t, "/bin/bash", t.TempDir(), map[string]string{".profile": profile})
	expect.Contains(t, "environment", found, "BASE=kept|")
	expect.Equal(t, "error", err.Error(), "`env -0` failed in /bin/bash")
}

func TestFallsBackWithoutAShell(t *testing.T) {
	for shell, problem := range map[string]string{"/no/such/shell": "did not start", "/bin/false": "ended the shell"} {
		found, err := environment(t.Context(), t, shell, t.TempDir(), nil)
		expect.Contains(t, shell, err.Error(), problem)
		expect.Contains(t, "environment", found, "BASE=kept|")
	}
}

func TestConcernsAgents(t *testing.T) {
	for variable, want := range map[string]bool{
		"OPENAI_API_KEY": true, "CLAUDE_CONFIG_DIR": true, "AWS_PROFILE": true, "HOMEBASE_CODEX_BIN": true,
		"SSH_AUTH_SOCK": true, "https_proxy": true, "HOMEBASE_HOME": false, "AWSOME": false, "TERM": false,
	} {
		expect.Equal(t, variable, concernsAgents(variable), want)
	}
}
