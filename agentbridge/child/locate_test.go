package child_test

import (
	"path/filepath"
	"testing"

	"github.com/homebase/homebase/agentbridge/child"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/rig"
)

func TestStartsALauncherThatIsNotOnPath(t *testing.T) {
	userHome := t.TempDir()
	t.Setenv("HOME", userHome)
	t.Setenv("PATH", "/usr/bin:/bin")
	program := child.Program{Title: "Sample", Name: "homebase-sample-agent", Variable: "SAMPLE_BIN", Package: "@some/sample"}

	_, err := program.Locate()
	expect.Equal(t, "reason", expect.Reason(nil, err), "AGENT_MISSING")
	expect.Contains(t, "error", err.Error(), "/usr/bin:/bin", "~/.nvm", "npm install -g @some/sample", "SAMPLE_BIN")

	nvm := filepath.Join(userHome, ".nvm", "versions", "node", "v20.0.0", "bin")
	expect.NoError(t, rig.WriteFile(filepath.Join(nvm, program.Name), "#!/usr/bin/env sample-runtime\n"))
	expect.NoError(t, rig.WriteFile(filepath.Join(nvm, "sample-runtime"), "#!/bin/sh\necho started; echo goodbye >&2; exit 3\n"))
	launcher, err := child.NewLauncher(t.TempDir(), func() {})
	expect.NoError(t, err)
	process, err := launcher.Start(program, nil, nil)
	expect.NoError(t, err)

	var output []byte
	for line := range process.Lines() {
		output = append(output, line...)
	}
	expect.Equal(t, "output", string(output), "started\n")
	expect.Contains(t, "exit", process.ExitError().Error(), "exit status 3", "goodbye")
}
