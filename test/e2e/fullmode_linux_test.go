package e2e_test

import (
	"os"
	"syscall"
	"testing"

	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
	"github.com/homebase/homebase/test/namespace"
)

func TestCodexsFullModeUnderAnAdministrator(t *testing.T) {
	if !namespace.WithMounts(t) {
		return
	}
	m := harness.Start(t)
	// Codex reads its requirements from nowhere else.
	expect.NoError(t, syscall.Mount("tmpfs", "/etc", "tmpfs", 0, ""))
	expect.NoError(t, os.Mkdir("/etc/codex", 0o755))
	expect.NoError(t, os.WriteFile("/etc/codex/requirements.toml", []byte(`allowed_approval_policies = ["untrusted", "never"]`), 0o644))
	s := m.NewSession(codex, harness.Full)
	s.Play(model.Step{Command: "touch started"})
	m.Crash("agentbridge")
	s.Play(model.Step{Command: "touch resumed"})
	expect.Equal(t, "both commands ran", m.Exists("started") && m.Exists("resumed"), true)
}
