package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/jsoncodec"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
)

func git(t *testing.T, m *harness.Mesh, args ...string) {
	t.Helper()
	settings := []string{"-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"}
	if result := m.Run(m.Command(m.Ctx, "git", append(settings, args...)...)); result.Status != 0 {
		t.Fatalf("git %q: %s", args, result.Stderr)
	}
}

func TestProjectsGroupWorktrees(t *testing.T) {
	m := harness.Start(t)
	at := func(path ...string) string { return filepath.Join(append([]string{m.Root}, path...)...) }
	git(t, m, "commit", "--allow-empty", "--message=First")
	git(t, m, "worktree", "add", "-b", "fix", at("linked one"))
	git(t, m, "clone", "--bare", m.Project, at("bare.git"))
	git(t, m, "-C", at("bare.git"), "worktree", "add", at("of-bare"), "main")
	git(t, m, "submodule", "add", at("bare.git"), "module")
	m.Write(at("linked one", "src", "file"), "")
	m.Write(at("plain", "file"), "")
	expect.NoError(t, os.Symlink(at("linked one"), at("link")))

	both := []*pb.Worktree{{Directory: m.Project, Branch: "main"}, {Directory: at("linked one"), Branch: "fix"}}
	for added, want := range map[string]*pb.Project{
		m.Project:         {Directory: m.Project, Worktrees: both},
		at("link", "src"): {Directory: m.Project, Worktrees: both},
		at("plain"):       {Directory: at("plain"), Worktrees: []*pb.Worktree{{Directory: at("plain")}}},
		at("of-bare"):     {Directory: at("bare.git"), Worktrees: []*pb.Worktree{{Directory: at("of-bare"), Branch: "main"}}},
		m.Path("module"):  {Directory: m.Path("module"), Worktrees: []*pb.Worktree{{Directory: m.Path("module"), Branch: "main"}}},
	} {
		got, err := m.AddProject(m.Ctx, &pb.AddProjectRequest{Directory: added})
		expect.NoError(t, err)
		want.Id = got.GetProject().GetId()
		expect.Equal(t, added, got.GetProject(), want)
	}
	listed, err := m.ListProjects(m.Ctx, new(pb.ListProjectsRequest))
	expect.NoError(t, err)
	expect.Equal(t, "projects", len(listed.GetProjects()), 4)

	m.Write(at("impostor", ".git"), "gitdir: "+m.Path(".git"))
	for directory, want := range map[string]string{
		at("link"): "", at("plain"): "", at("of-bare"): "", m.Path("module"): "",
		at("link", "src"): "NOT_A_WORKTREE", m.Home: "NOT_A_WORKTREE", at("absent"): "NOT_A_WORKTREE", at("plain", "file"): "NOT_A_WORKTREE",
		at("impostor"): "GIT_FAILED", "relative": "INVALID_PARAMETERS",
	} {
		expect.Equal(t, directory, expect.Reason(m.CreateSession(m.Ctx, &pb.CreateSessionRequest{ProjectDirectory: directory, Agent: codex})), want)
	}
}

func TestFolderThatIsGoneKeepsTheMessage(t *testing.T) {
	m := harness.Start(t)
	s, aside := m.NewSession(codex, harness.Ask), filepath.Join(m.Root, "aside")
	expect.NoError(t, os.Rename(m.Project, aside))
	prompt := s.Send()
	expect.Contains(t, "why", s.AwaitRest().GetHoldReason(), m.Project)
	expect.Equal(t, "queue", s.Queue(), []string{"FAILED " + prompt})

	expect.NoError(t, os.Rename(aside, m.Project))
	s.Resume()
	s.AwaitSuccess()
}

func TestProjectSettingsAndWorktreesOnTheCommandLine(t *testing.T) {
	m := harness.Start(t)
	git(t, m, "commit", "--allow-empty", "--message=First")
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

func TestAMainWorktreeThatBecomesBareIsRefused(t *testing.T) {
	m := harness.Start(t)
	start := func() string {
		return expect.Reason(m.CreateSession(m.Ctx, &pb.CreateSessionRequest{ProjectDirectory: m.Project, Agent: codex}))
	}
	expect.Equal(t, "refusals", []string{start(), start()}, []string{"", ""})
	git(t, m, "config", "core.bare", "true")
	expect.Equal(t, "the refusal", start(), "NOT_A_WORKTREE")
}
