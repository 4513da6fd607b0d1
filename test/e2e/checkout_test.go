package e2e_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/rig"
)

// slowCheckouts makes each checkout hang at its second file, until the returned function is called.
func slowCheckouts(t *testing.T, m *harness.Mesh) (speedUp func()) {
	t.Helper()
	slow := filepath.Join(m.Root, "slow")
	m.CommitAll(map[string]string{"a": "first", "b": "second", "c": "third", ".gitattributes": "b filter=slow"})
	m.Git("config", "filter.slow.smudge", fmt.Sprintf("test ! -e %s || %s; cat", slow, harness.Sleep))
	m.Write(slow, "")
	m.MustCLI("trust")
	m.MustCLI("project", "set", "--setup", "cat a b c >>set-up")
	return func() { expect.NoError(t, os.Remove(slow)) }
}

func expectWholeWorktree(t *testing.T, m *harness.Mesh, worktree string) {
	t.Helper()
	m.AwaitSleeping(0)
	expect.Equal(t, "what the set-up saw", m.Read(filepath.Join(worktree, "set-up")), "firstsecondthird")
	expect.Equal(t, "changes", m.Run(m.Command(m.Ctx, "git", "-C", worktree, "status", "--short")).Stdout, "?? set-up\n")
	m.Git("worktree", "remove", "--force", worktree) // Git refuses one that is still locked.
}

func TestCheckoutCutShortByACrashIsFinished(t *testing.T) {
	m := harness.Start(t)
	speedUp, worktree := slowCheckouts(t, m), m.Project+".worktrees/task"
	adding := m.Homebase(m.Ctx, "worktree", "add", "task")
	expect.NoError(t, adding.Start())
	m.AwaitSleeping(1)
	speedUp()
	m.Write(filepath.Join(worktree, "a"), "fi") // As a kill in the middle of a write leaves it.
	m.Crash("files")
	expect.NoError(t, adding.Wait())
	expectWholeWorktree(t, m, worktree)
}

func TestCheckoutIsFinishedEvenIfNobodyAsksAgain(t *testing.T) {
	m := harness.Start(t)
	speedUp := slowCheckouts(t, m)
	ctx, leave := context.WithCancel(m.Ctx)
	defer leave()
	go func() {
		_, _ = m.CreateWorktree(ctx, &pb.CreateWorktreeRequest{ProjectDirectory: m.Project, Branch: "task"})
	}()
	m.AwaitSleeping(1)
	leave()
	speedUp()
	m.Restart()
	expect.Eventually(t, "the set-up", func() bool { return strings.Contains(m.MustCLI("worktree"), "succeeded") })
	expectWholeWorktree(t, m, m.Project+".worktrees/task")
}

func TestFinishingACheckoutKeepsTheUsersEdits(t *testing.T) {
	m := harness.Start(t)
	speedUp, worktree := slowCheckouts(t, m), m.Project+".worktrees/task"
	adding := m.Homebase(m.Ctx, "worktree", "add", "task")
	expect.NoError(t, adding.Start())
	m.AwaitSleeping(1)
	speedUp()
	m.Write(filepath.Join(worktree, "a"), "edited")
	m.Write(filepath.Join(worktree, "notes", "new"), "mine")
	m.Crash("files")
	expect.NoError(t, adding.Wait())
	expect.Equal(t, "what the set-up saw", m.Read(filepath.Join(worktree, "set-up")), "editedsecondthird")
	expect.Equal(t, "changes", m.Run(m.Command(m.Ctx, "git", "-C", worktree, "status", "--short")).Stdout, " M a\n?? notes/\n?? set-up\n")
}

func TestWhatACheckoutHookStartsLivesOn(t *testing.T) {
	m := harness.Start(t)
	m.CommitAll(nil)
	m.Write(".git/hooks/post-checkout", fmt.Sprintf("#!/bin/sh\n{ %s; touch lived; } >/dev/null 2>&1 &\n", harness.Gate("gate")))
	m.MustCLI("trust")
	worktree := m.NewWorktree(m.Project, "task", "").GetDirectory()
	m.Crash("files")
	m.Open(filepath.Join(worktree, "gate"))
	expect.Eventually(t, "the hook's job", func() bool { return m.Exists(filepath.Join(worktree, "lived")) })
}

// useGit puts a version of Git first on the PATH, also for a mesh that runs.
func useGit(t *testing.T, m *harness.Mesh, version string) {
	t.Helper()
	program := harness.Optional(t, filepath.Join(rig.Repository(), ".tools", "git-"+version, "bin", "git"))
	link := filepath.Join(m.Root, "bin", "git")
	expect.NoError(t, os.RemoveAll(link))
	expect.NoError(t, os.MkdirAll(filepath.Dir(link), 0o700))
	expect.NoError(t, os.Symlink(program, link))
	m.Env["PATH"] = filepath.Dir(link) + ":" + m.Env["PATH"]
}

func TestOldestGitKeepsAnUntrustedProjectFromRunningAnything(t *testing.T) {
	m := harness.New(t)
	marker := filepath.Join(m.Root, "ran")
	m.CommitAll(map[string]string{"file": "one\n", ".gitattributes": "* filter=trap"})
	m.Write("file", "two\n")
	m.Write(".git/hooks/post-checkout", "#!/bin/sh\ntouch "+marker+"\ncat\n")
	for _, setting := range []string{"core.fsmonitor", "filter.trap.clean", "filter.trap.smudge"} {
		m.Git("config", setting, m.Path(".git/hooks/post-checkout"))
	}

	useGit(t, m, "2.30")
	expect.Contains(t, "doctor without a mesh", m.CLI("doctor").Stdout, "Git 2.30", "too old")
	_, err := m.World.Up(m.Ctx)
	expect.NoError(t, err)
	expect.Contains(t, "the refusal", m.CLI("worktree", "add", "refused").Stderr, "Git 2.30", "needs 2.31", "apt install git")
	expect.Contains(t, "doctor", m.CLI("doctor").Stdout, "Git 2.30", "too old")

	useGit(t, m, "2.31")
	m.Up()
	expect.Contains(t, "doctor after the upgrade", m.CLI("doctor").Stdout, "✓ git 2.31")
	expect.Equal(t, "diff", m.Diffs(new(pb.GetGitDiffRequest))["file"], "UPDATE @@ -1 +1 @@\n-one\n+two\n")
	expect.Equal(t, "status", expect.Reason(m.GetGitStatus(m.Ctx, &pb.GetGitStatusRequest{ProjectDirectory: m.Project})), "")
	expect.Equal(t, "find", expect.Reason(m.FindFiles(m.Ctx, &pb.FindFilesRequest{ProjectDirectory: m.Project})), "")
	expect.Equal(t, "a new worktree", m.Read(m.NewWorktree(m.Project, "untrusted", "").GetDirectory()+"/file"), "one\n")
	expect.Equal(t, "ran untrusted", m.Exists(marker), false)

	m.MustCLI("trust")
	m.NewWorktree(m.Project, "trusted", "")
	expect.Equal(t, "ran trusted", m.Exists(marker), true)
}

func TestWorktreesOfASeparateGitFolderStayInTheirProject(t *testing.T) {
	m := harness.Start(t)
	m.Git("init", "--separate-git-dir", filepath.Join(m.Root, "store"))
	m.CommitAll(nil)
	first := m.NewWorktree(m.Project, "first", "").GetDirectory()
	m.MustCLI("worktree", "--project", first, "add", "second")
	second := m.SessionIn(m.Project + ".worktrees/second")
	expect.Equal(t, "the project", second.Get().GetProjectId(), m.SessionIn(m.Project).Get().GetProjectId())
	expect.Equal(t, "projects", len(projects(t, m)), 1)
}

func TestRestartOpensEveryProject(t *testing.T) {
	m := harness.Start(t)
	m.Write(".git/config", "[broken")
	restarted := m.CLI("restart")
	expect.Contains(t, "what it says", restarted.Stderr, m.Project+": Git could not read")
	expect.Equal(t, "its status", restarted.Status, 0)
}
