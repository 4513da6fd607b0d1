package api_test

import (
	"os"
	"path/filepath"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/inprocess"
)

func trust(t *testing.T, m *inprocess.Mesh) {
	t.Helper()
	added, err := m.AddProject(m.Ctx, &pb.AddProjectRequest{Directory: m.Project})
	expect.NoError(t, err)
	_, err = m.TrustProject(m.Ctx, &pb.TrustProjectRequest{ProjectId: added.GetProject().GetId(), Trusted: true})
	expect.NoError(t, err)
}

func TestProjectsGroupWorktrees(t *testing.T) {
	m := inprocess.Start(t)
	at := func(path ...string) string { return filepath.Join(append([]string{m.Root}, path...)...) }
	m.Git("commit", "--allow-empty", "--message=First")
	m.Git("worktree", "add", "-b", "fix", at("linked one"))
	m.Git("clone", "--bare", m.Project, at("bare.git"))
	m.Git("-C", at("bare.git"), "worktree", "add", at("of-bare"), "main")
	m.Git("submodule", "add", at("bare.git"), "module")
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
	m := inprocess.Start(t)
	s, aside := m.NewSession(codex, harness.Ask), filepath.Join(m.Root, "aside")
	expect.NoError(t, os.Rename(m.Project, aside))
	prompt := s.Send()
	expect.Contains(t, "why", s.AwaitRest().GetHoldReason(), m.Project)
	expect.Equal(t, "queue", s.Queue(), []string{"FAILED " + prompt})

	expect.NoError(t, os.Rename(aside, m.Project))
	s.Resume()
	s.AwaitSuccess()
}

func TestAMainWorktreeThatBecomesBareIsRefused(t *testing.T) {
	m := inprocess.Start(t)
	start := func() string {
		return expect.Reason(m.CreateSession(m.Ctx, &pb.CreateSessionRequest{ProjectDirectory: m.Project, Agent: codex}))
	}
	expect.Equal(t, "refusals", []string{start(), start()}, []string{"", ""})
	m.Git("config", "core.bare", "true")
	expect.Equal(t, "the refusal", start(), "NOT_A_WORKTREE")
}

func TestWhichFoldersASessionMayWorkIn(t *testing.T) {
	m := inprocess.Start(t)
	m.Write("apps/shop/file", "")
	m.Git("init", m.Path("vendor/clone"))
	m.Write("vendor/clone/src/file", "")
	expect.NoError(t, os.Symlink("apps/shop", m.Path("shop")))
	expect.NoError(t, os.Symlink(m.Home, m.Path("out")))
	const refused = "NOT_A_SUBFOLDER"
	for given, want := range map[string]string{
		"": "", ".": "", "apps/..": "", "apps/shop/": "apps/shop", "shop": "apps/shop",
		"..": refused, m.Path("apps"): refused, "out": refused, "absent": refused, "apps/shop/file": refused, "a\x00b": refused,
		".git/hooks": refused, "vendor/clone": refused, "vendor/clone/src": refused,
	} {
		created, err := m.CreateSession(m.Ctx, &pb.CreateSessionRequest{ProjectDirectory: m.Project, Subfolder: given, Agent: codex})
		expect.Equal(t, given, created.GetSession().GetSubfolder()+expect.Reason(nil, err), want)
	}
	for folder, want := range map[string]string{".": "", "shop": "apps/shop", ".git/hooks": "", "vendor/clone/src": "src"} {
		added, err := m.AddProject(m.Ctx, &pb.AddProjectRequest{Directory: m.Path(folder)})
		expect.NoError(t, err)
		expect.Equal(t, folder, added.GetSubfolder(), want)
	}
}

func TestWorktreeRefusalsLeaveNothingBehind(t *testing.T) {
	m := inprocess.Start(t)
	refusal := func(request *pb.CreateWorktreeRequest) string {
		if request.GetProjectDirectory() == "" {
			request.ProjectDirectory = m.Project
		}
		return expect.Reason(m.CreateWorktree(m.Ctx, request))
	}
	expect.Equal(t, "with no commit", refusal(&pb.CreateWorktreeRequest{Branch: "new"}), "NO_COMMIT")
	m.CommitAll(map[string]string{"file": "one", ".gitattributes": "file filter=broken"})
	plain := filepath.Join(m.Root, "plain")
	m.Write(plain+"/file", "")
	expect.Equal(t, "adding", expect.Reason(m.AddProject(m.Ctx, &pb.AddProjectRequest{Directory: plain})), "")
	kept, deleted := m.NewWorktree(m.Project, "fix/one", "").GetDirectory(), m.NewWorktree(m.Project, "deleted", "").GetDirectory()
	expect.NoError(t, os.RemoveAll(deleted))
	trust(t, m)
	m.Git("config", "filter.broken.smudge", "false")
	m.Git("config", "filter.broken.required", "true")

	for want, requests := range map[string][]*pb.CreateWorktreeRequest{
		"BAD_BRANCH":         {{Branch: "--force"}, {Branch: "a b"}, {Branch: "../up"}, {Branch: "/top"}, {Branch: "HEAD"}, {Branch: "@{-1}"}},
		"BRANCH_TAKEN":       {{Branch: "main"}, {Branch: "fix"}, {Branch: "main/more"}},
		"NO_BASE":            {{Branch: "new", Base: "absent"}, {Branch: "new", Base: "--all"}, {Branch: "new", Base: "^main"}, {Branch: "new", Base: "main:file"}},
		"DIRECTORY_TAKEN":    {{Branch: "new", Directory: plain}, {Branch: "new", Directory: plain + "/file"}, {Branch: "new", Directory: deleted}, {Branch: "new", Directory: kept + "/in"}},
		"NOT_A_REPOSITORY":   {{Branch: "new", ProjectDirectory: plain}},
		"NOT_A_WORKTREE":     {{Branch: "new", ProjectDirectory: m.Home}},
		"INVALID_PARAMETERS": {{}, {Branch: "a\x00b"}, {Branch: "new", Directory: "relative"}},
		"GIT_FAILED":         {{Branch: "new"}},
	} {
		for _, request := range requests {
			expect.Equal(t, request.String(), refusal(request), want)
		}
	}
	expect.Equal(t, "branches", m.Run(m.Command(m.Ctx, "git", "branch", "--format=%(refname:short)")).Stdout, "deleted\nfix/one\nmain\n")
	listed, err := m.ListWorktrees(m.Ctx, &pb.ListWorktreesRequest{ProjectDirectory: kept})
	expect.NoError(t, err)
	expect.Equal(t, "worktrees", listed.GetWorktrees(), []*pb.Worktree{{Directory: m.Project, Branch: "main"}, {Directory: m.Project + ".worktrees/fix/one", Branch: "fix/one"}})
}

func TestWorktreesOfBareRepositoriesSubmodulesAndLinks(t *testing.T) {
	m := inprocess.Start(t)
	m.CommitAll(map[string]string{"file": "one"})
	at := func(path string) string { return filepath.Join(m.Root, path) }
	m.Git("clone", "--bare", m.Project, at("bare.git"))
	m.Git("clone", "--bare", m.Project, at("nest/.bare"))
	m.Write(at("nest/.git"), "gitdir: ./.bare\n")
	m.Git("submodule", "add", at("bare.git"), "module")
	m.Write(at("elsewhere/file"), "")
	expect.NoError(t, os.Symlink(m.Project, at("link")))
	expect.NoError(t, os.Symlink(at("elsewhere"), at("project.worktrees")))

	for from, want := range map[string]struct{ folder, successor string }{
		"bare.git":       {"bare.worktrees", "bare.worktrees/first"},
		"nest":           {"nest/.bare.worktrees", "nest/.bare.worktrees/first"},
		"project/module": {"project/module.worktrees", "project/module"},
		"link":           {"elsewhere", "project"},
	} {
		added, err := m.AddProject(m.Ctx, &pb.AddProjectRequest{Directory: at(from)})
		expect.NoError(t, err)
		first := m.NewWorktree(at(from), "first", "").GetDirectory()
		second := m.NewWorktree(first, "second", "").GetDirectory()
		expect.Equal(t, from, []string{first, second}, []string{at(want.folder + "/first"), at(want.folder + "/second")})
		expect.Equal(t, "the checkout", m.Read(second+"/file"), "one")

		s := m.SessionIn(second)
		expect.Equal(t, "the project", s.Get().GetProjectId(), added.GetProject().GetId())
		expect.NoError(t, os.RemoveAll(second))
		expect.Equal(t, "scan", expect.Reason(m.ScanWorktrees(m.Ctx, &pb.ScanWorktreesRequest{ProjectDirectory: first})), "")
		expect.Equal(t, "the successor", s.Get().GetProjectDirectory(), at(want.successor))
	}
	expect.Equal(t, "a session in a bare repository",
		expect.Reason(m.CreateSession(m.Ctx, &pb.CreateSessionRequest{ProjectDirectory: at("bare.git"), Agent: codex})), "NOT_A_WORKTREE")
}
