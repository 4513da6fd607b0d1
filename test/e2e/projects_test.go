package e2e_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/jsoncodec"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
)

func TestProjectSettingsAndWorktreesOnTheCommandLine(t *testing.T) {
	m := harness.Start(t)
	m.Git("commit", "--allow-empty", "--message=First")
	fails := func(status int, why string, args ...string) {
		t.Helper()
		result := m.CLI(args...)
		expect.Contains(t, fmt.Sprint(args), result.Stderr, why)
		expect.Equal(t, fmt.Sprint(args), result.Status, status)
	}
	settings := func(args ...string) *pb.ProjectSettings {
		t.Helper()
		shown := new(pb.UpdateProjectResponse)
		expect.NoError(t, jsoncodec.Unmarshal([]byte(m.MustCLI(append([]string{"project", "--json"}, args...)...)), shown))
		return shown.GetProject().GetSettings()
	}
	fails(2, "project set --agent", "run", "--worktree=early", "Hello.")
	fails(2, "Name a branch", "run", "--agent=codex", "--worktree=", "Hello.")
	fails(2, "default agent", "project", "set", "--model=large")
	fails(2, "Unterminated", "project", "set", "--wrapper=env 'A")
	expect.Equal(t, "a worktree for a run that cannot start", m.Exists(m.Project+".worktrees"), false)

	const setup = "echo installing; exit 3"
	settings("set", "--agent=claude", "--profile=work", "--model=large", "--effort=low", "--permission-mode=plan", "--wrapper=env 'A=b c'")
	expect.Equal(t, "one more setting", settings("set", "--setup", setup), &pb.ProjectSettings{
		Defaults:     &pb.SessionDefaults{Agent: claude, Profile: "work", Model: "large", ReasoningEffort: "low", PermissionMode: harness.Plan},
		SetupCommand: setup, Wrapper: []string{"env", "A=b c"},
	})
	expect.Contains(t, "for people", m.MustCLI("project"), "claude", setup, "env 'A=b c'")
	settings("set", "--agent=codex")
	settings("unset", "wrapper", "permission-mode")
	m.Crash("files")
	expect.Equal(t, "another agent", settings(), &pb.ProjectSettings{Defaults: &pb.SessionDefaults{Agent: codex}, SetupCommand: setup})

	untrusted := m.CLI("worktree", "add", "one")
	expect.Equal(t, "the folder alone", untrusted.Stdout, m.Project+".worktrees/one\n")
	expect.Contains(t, "untrusted", untrusted.Stderr, "not trusted", "homebase trust")
	m.MustCLI("trust")
	fails(1, "installing\nThe set-up command failed (exit status 3). The worktree stays", "run", "--worktree=two", "Hello.")
	expect.Equal(t, "prompts sent after a failed set-up", len(m.Model.Requests()), 0)
	expect.Equal(t, "log", m.MustCLI("worktree", "log", "two"), "$ "+setup+"\ninstalling\n")
	expect.Equal(t, "list", strings.Fields(m.MustCLI("worktree")), []string{
		"BRANCH", "SET-UP", "FOLDER", "main", "-", m.Project, "one", "skipped", m.Project + ".worktrees/one", "two", "failed", m.Project + ".worktrees/two",
	})
	fails(5, "no profile absent", "run", "--worktree=two", "--profile=absent", "Hello.")

	settings("set", "--setup", harness.Sleep)
	adding := m.Homebase(m.Ctx, "worktree", "add", "--json", "three")
	var printed strings.Builder
	adding.Stdout = &printed
	expect.NoError(t, adding.Start())
	m.AwaitSleeping(1)
	expect.NoError(t, adding.Process.Signal(os.Interrupt))
	_ = adding.Wait()
	expect.Equal(t, "after Ctrl-C", adding.ProcessState.ExitCode(), 130)
	expect.Contains(t, "after Ctrl-C", printed.String(), "SETUP_STATE_STOPPED", m.Project+".worktrees/three")
	m.AwaitSleeping(0)
}
