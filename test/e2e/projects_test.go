package e2e_test

import (
	"os"
	"path/filepath"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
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
