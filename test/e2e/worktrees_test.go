package e2e_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

// awaitSetup returns a set-up's output from an offset on, and how it ended.
func awaitSetup(t *testing.T, m *harness.Mesh, created *pb.CreateWorktreeResponse, offset int64) (output, state string) {
	t.Helper()
	stream, err := m.WatchSetup(m.Ctx, &pb.WatchSetupRequest{SetupId: created.GetSetupId(), Offset: offset})
	expect.NoError(t, err)
	var printed strings.Builder
	for {
		item, err := stream.Recv()
		expect.NoError(t, err)
		printed.Write(item.GetDataBase64())
		if item.GetEnded() != nil {
			return printed.String(), strings.TrimPrefix(item.GetEnded().GetState().String(), "SETUP_STATE_")
		}
	}
}

func TestNewWorktreeIsSetUpOnlyOnceTrusted(t *testing.T) {
	m := harness.Start(t)
	ran := filepath.Join(m.Root, "ran")
	m.CommitAll(map[string]string{"file": "one", "was-tracked.env": "old", ".gitattributes": "file filter=trap"})
	m.Git("rm", "--cached", "was-tracked.env")
	m.CommitAll(map[string]string{"file": "two", ".gitignore": "*.env\ncache/\n*.log\n", ".worktreeinclude": "\uFEFF*.env\r\n# Built.\r\ncache/\r\n!skip.env\r\nnotes\r\n"})
	for _, name := range []string{"deep/my café.env", "was-tracked.env", "cache/tool", "skip.env", "debug.log", "notes"} {
		m.Write(name, "local")
	}
	expect.NoError(t, os.Symlink("tool", m.Path("cache/link")))
	for _, hook := range []string{"post-checkout", "reference-transaction", "post-index-change"} {
		m.Write(".git/hooks/"+hook, fmt.Sprintf("#!/bin/sh\necho %s >>%s\n", hook, ran))
	}
	// This filter shows only from inside a linked worktree.
	m.Write(".git/linked", fmt.Sprintf("[filter \"trap\"]\nsmudge = echo filter >>%s && cat\n", ran))
	m.Git("config", "includeIf.gitdir:**/worktrees/*.path", "linked")
	const command = `echo "from $HOMEBASE_SOURCE_WORKTREE"; cat cache/link >&2; touch set-up`
	m.MustCLI("project", "set", "--setup", command)
	content := func(worktree string) map[string]string {
		files := map[string]string{}
		for _, name := range []string{"file", "deep/my café.env", "was-tracked.env", "cache/link", "skip.env", "debug.log", "notes", "set-up"} {
			if path := filepath.Join(worktree, name); m.Exists(path) {
				files[name] = m.Read(path)
			}
		}
		return files
	}

	untrusted := m.NewWorktree(m.Project, "untrusted", "")
	output, state := awaitSetup(t, m, untrusted, 0)
	expect.Equal(t, "untrusted", output+state, "SKIPPED")
	expect.Equal(t, "its files", content(untrusted.GetDirectory()), map[string]string{"file": "two"})
	expect.Equal(t, "the repository's commands ran", m.Exists(ran), false)

	m.MustCLI("trust")
	trusted := m.NewWorktree(m.Project, "trusted", "main~1")
	output, state = awaitSetup(t, m, trusted, 0)
	expect.Equal(t, "trusted", state, "SUCCEEDED")
	expect.Equal(t, "its output", output, "Ignored files copied for .worktreeinclude: 3\n$ "+command+"\nfrom "+m.Project+"\nlocal")
	expect.Equal(t, "its files", content(trusted.GetDirectory()),
		map[string]string{"file": "one", "deep/my café.env": "local", "was-tracked.env": "old", "cache/link": "local", "set-up": ""})
	expect.Contains(t, "the repository's commands", m.Read(ran), "post-checkout", "filter")
	link, err := os.Readlink(filepath.Join(trusted.GetDirectory(), "cache/link"))
	expect.NoError(t, err)
	expect.Equal(t, "a link", link, "tool")
	rest, _ := awaitSetup(t, m, trusted, int64(len(output)-3))
	expect.Equal(t, "from an offset", rest, "cal")

	m.MustCLI("project", "set", "--setup", "head -c 9000000 /dev/zero; echo end")
	output, _ = awaitSetup(t, m, m.NewWorktree(m.Project, "noisy", ""), 8_999_000)
	expect.Equal(t, "the end of a long output", strings.TrimLeft(output, "\x00"), "end\n")
	expect.Contains(t, "a long output", m.MustCLI("worktree", "log", "noisy")[:100], "no longer kept")
}

func TestWorktreeCreationSurvivesItsCallerAndACrash(t *testing.T) {
	m := harness.Start(t)
	m.CommitAll(map[string]string{"file": "one"})
	waiting, gate := filepath.Join(m.Root, "waiting"), filepath.Join(m.Root, "gate")
	m.Write(".git/hooks/post-checkout", fmt.Sprintf("#!/bin/sh\ntouch %s\nuntil [ -e %s ]; do sleep 0.05; done\n", waiting, gate))
	m.MustCLI("trust")
	m.MustCLI("project", "set", "--setup", "echo once >>runs; "+harness.Sleep+" & wait")
	create := func(ctx context.Context, branch string) (*pb.CreateWorktreeResponse, error) {
		ctx, _ = rpc.WithIdempotencyKey(ctx, branch)
		return m.CreateWorktree(ctx, &pb.CreateWorktreeRequest{ProjectDirectory: m.Project, Branch: branch})
	}
	leaveDuringCheckout := func(branch string) {
		_, _ = os.Remove(waiting), os.Remove(gate)
		ctx, leave := context.WithCancel(m.Ctx)
		defer leave()
		go func() { _, _ = create(ctx, branch) }()
		expect.Eventually(t, "the checkout", func() bool { return m.Exists(waiting) })
	}
	repeat := func(branch string) *pb.CreateWorktreeResponse {
		created, err := create(m.Ctx, branch)
		expect.NoError(t, err)
		return created
	}
	expectStoppedAfterOneRun := func(branch string) {
		t.Helper()
		created := repeat(branch)
		output, state := awaitSetup(t, m, created, 0)
		expect.Equal(t, branch, state, "STOPPED")
		expect.Contains(t, "its output", output, harness.Sleep)
		expect.Equal(t, "its runs", m.Read(filepath.Join(created.GetDirectory(), "runs")), "once\n")
	}

	leaveDuringCheckout("left")
	m.Write(gate, "")
	m.AwaitSleeping(1)
	leaveDuringCheckout("crashed")
	m.Crash("files")
	m.AwaitSleeping(0)
	m.Write(gate, "")
	expectStoppedAfterOneRun("left")

	edited := m.Project + ".worktrees/crashed/file"
	m.Write(edited, "work")
	repeat("crashed")
	m.AwaitSleeping(1)
	expect.Equal(t, "work done before the repeat", m.Read(edited), "work")
	m.Restart()
	expectStoppedAfterOneRun("crashed")
}

func TestSessionsLeaveOnlyWorktreesThatAreSurelyGone(t *testing.T) {
	m := harness.Start(t)
	m.CommitAll(nil)
	at := func(path string) string { return filepath.Join(m.Root, path) }
	linked := func(path string) *harness.Session {
		m.Git("worktree", "add", "--detach", at(path))
		return m.SessionIn(at(path))
	}
	scan := func() {
		expect.Equal(t, "scan", expect.Reason(m.ScanWorktrees(m.Ctx, &pb.ScanWorktreesRequest{ProjectDirectory: m.Project})), "")
	}
	expectMoved := func(s *harness.Session, path string) {
		t.Helper()
		notice := fmt.Sprintf("The worktree %s is gone, so this session has moved to %s.", at(path), m.Project)
		s.AwaitRow("notice " + notice)
		expect.Equal(t, path, []string{s.Get().GetProjectDirectory(), s.Get().GetHoldReason()}, []string{m.Project, notice})
	}
	staying := map[string]*harness.Session{}
	expectStaying := func() {
		t.Helper()
		for path, s := range staying {
			expect.Equal(t, "the folder", s.Get().GetProjectDirectory(), at(path))
		}
	}
	for _, path := range []string{"media/disk/tree", "mnt/tree", "locked", "busy", "project.worktrees/deleted"} {
		staying[path] = linked(path)
	}
	listing, running, starting := linked("listing"), linked("running"), linked("starting")

	release := make(chan struct{})
	staying["busy"].Send(model.Step{Text: "Still here.", Hold: release})
	expect.Eventually(t, "the run", func() bool { return len(m.Model.Requests()) > 0 })
	m.Git("worktree", "lock", at("locked"))
	// One disk takes its mount point along, and one leaves it empty.
	for _, path := range []string{"media/disk", "mnt/tree", "locked", "busy", "project.worktrees/deleted"} {
		expect.NoError(t, os.RemoveAll(at(path)))
	}
	config := m.Read(".git/config")
	m.Write(".git/config", "[broken")
	m.MustCLI("sessions")
	expect.Equal(t, "a failing Git", expect.Reason(m.ScanWorktrees(m.Ctx, &pb.ScanWorktreesRequest{ProjectDirectory: m.Project})), "GIT_FAILED")
	expectStaying()

	m.Write(".git/config", config)
	// An unmounted disk uncovers a folder that is older than the worktrees on it.
	longAgo := time.Now().Add(-time.Hour)
	expect.NoError(t, os.Chtimes(at("project.worktrees"), longAgo, longAgo))
	scan()
	expectStaying()

	expect.NoError(t, os.Mkdir(at("project.worktrees/deleted"), 0o700))
	expect.NoError(t, os.Remove(at("project.worktrees/deleted")))
	scan()
	expectMoved(staying["project.worktrees/deleted"], "project.worktrees/deleted")
	delete(staying, "project.worktrees/deleted")
	expectStaying()

	close(release)
	staying["busy"].AwaitEnd()
	scan()
	expectMoved(staying["busy"], "busy")
	delete(staying, "busy")

	m.Git("worktree", "remove", at("listing"))
	expect.Eventually(t, "a listing to scan", func() bool { return !strings.Contains(m.MustCLI("sessions"), at("listing")) })
	expectMoved(listing, "listing")

	expect.NoError(t, os.RemoveAll(at("running")))
	prompt := running.Send()
	expectMoved(running, "running")
	expect.Equal(t, "the queue", running.Queue(), []string{"QUEUED " + prompt})

	expect.NoError(t, os.RemoveAll(at("starting")))
	m.Crash("outbox")
	expectMoved(starting, "starting")
	expectStaying()
	expect.Equal(t, "notices after many scans", len(listing.Outline()), 1)
}
