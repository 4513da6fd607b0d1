package api_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/inprocess"
)

func TestGitStatusAndDiffs(t *testing.T) {
	m := inprocess.Start(t)
	m.Write("my café.txt", "one\n")
	expect.Equal(t, "before any commit", m.Diffs(new(pb.GetGitDiffRequest)), map[string]string{"my café.txt": "ADD @@ -0,0 +1,1 @@\n+one\n"})
	for name, content := range map[string]string{"gone": "bye\n", "old name": "moves as it is\n", "touched": "same\n", "logo": "\x00a", ".gitignore": "*.log\n"} {
		m.Write(name, content)
	}
	m.Git("add", ".")
	m.Git("commit", "--message=First")
	m.Git("switch", "--create", "feature")
	m.Write("committed", "diff --git a/x b/x\n")
	m.Git("add", ".")
	m.Git("commit", "--message=Second")

	m.Git("mv", "old name", "new name")
	expect.NoError(t, os.Remove(m.Path("gone")))
	expect.NoError(t, os.Chtimes(m.Path("touched"), time.Now(), time.Now().Add(-time.Hour)))
	for name, content := range map[string]string{"my café.txt": "two\n", "logo": "\x00b", "new/file": "no newline", "big": harness.NumberedLines(300 << 10), "debug.log": "x"} {
		m.Write(name, content)
	}
	m.Write(".git/index.lock", "")
	index := m.Read(".git/index")

	expect.Equal(t, "the working tree", m.Diffs(new(pb.GetGitDiffRequest)), map[string]string{
		"my café.txt": "UPDATE @@ -1 +1 @@\n-one\n+two\n",
		"gone":        "DELETE @@ -1 +0,0 @@\n-bye\n",
		"old name":    "UPDATE new name",
		"logo":        "UPDATE binary",
		"new/file":    "ADD @@ -0,0 +1,1 @@\n+no newline\n\\ No newline at end of file\n",
		"big":         "ADD cut at 256 KiB",
	})
	expect.Equal(t, "one file, whole", len(m.Diffs(&pb.GetGitDiffRequest{Path: "big"})["big"]) > 300<<10, true)
	expect.Equal(t, "the branch", m.Diffs(&pb.GetGitDiffRequest{Scope: pb.DiffScope_DIFF_SCOPE_BRANCH}),
		map[string]string{"committed": "ADD @@ -0,0 +1 @@\n+diff --git a/x b/x\n"})
	expect.Equal(t, "a base that is an option", expect.Reason(m.GetGitDiff(m.Ctx, &pb.GetGitDiffRequest{
		ProjectDirectory: m.Project, Scope: pb.DiffScope_DIFF_SCOPE_BRANCH, Base: "--output=x",
	})), "NO_BASE")

	status, err := m.GetGitStatus(m.Ctx, &pb.GetGitStatusRequest{ProjectDirectory: m.Project})
	expect.NoError(t, err)
	const add, update = pb.FileChangeKind_FILE_CHANGE_KIND_ADD, pb.FileChangeKind_FILE_CHANGE_KIND_UPDATE
	expect.Equal(t, "status", status, &pb.GetGitStatusResponse{Branch: "feature", Changes: []*pb.GitChange{
		{Path: "gone", Kind: pb.FileChangeKind_FILE_CHANGE_KIND_DELETE, Unstaged: true},
		{Path: "logo", Kind: update, Unstaged: true},
		{Path: "my café.txt", Kind: update, Unstaged: true},
		{Path: "new name", Kind: update, MovedFrom: "old name", Staged: true},
		{Path: "big", Kind: add, Untracked: true},
		{Path: "new/file", Kind: add, Untracked: true},
	}})
	expect.NoError(t, os.Remove(m.Path(".git/index.lock")))
	expect.Equal(t, "status without the lock", expect.Reason(m.GetGitStatus(m.Ctx, &pb.GetGitStatusRequest{ProjectDirectory: m.Project})), "")
	m.Diffs(new(pb.GetGitDiffRequest))
	expect.Equal(t, "the index is untouched", m.Read(".git/index") == index, true)
}

func TestDiffsLeaveOutCredentials(t *testing.T) {
	m := inprocess.Start(t)
	long := harness.NumberedLines(1 << 10)
	for name, content := range map[string]string{"changed": "key\n", "deleted": "other key\n", "moved": long + "key\n"} {
		m.Write(name+"/.credentials.json", content)
	}
	m.Git("add", ".")
	m.Git("commit", "--message=First")
	m.Git("rm", "deleted/.credentials.json")
	m.Git("mv", "moved/.credentials.json", "notes")
	m.Write("notes", long)
	m.Write("changed/.credentials.json", "new key\n")
	m.Write("new/.credentials.json", "key\n")
	expect.Equal(t, "diffs", m.Diffs(new(pb.GetGitDiffRequest)), map[string]string{
		"changed/.credentials.json": "UPDATE cut at 0 KiB",
		"deleted/.credentials.json": "DELETE cut at 0 KiB",
		"moved/.credentials.json":   "UPDATE notescut at 0 KiB",
		"new/.credentials.json":     "ADD cut at 0 KiB",
	})
}

func TestUntrustedRepositoryRunsNothing(t *testing.T) {
	m := inprocess.Start(t)
	marker := filepath.Join(m.Root, "ran")
	m.Write("file", "one\n")
	m.Write(".gitattributes", "* filter=a=b diff=trap\n")
	m.Git("add", ".")
	m.Git("commit", "--message=First")
	m.Write("file", "two\n")
	for _, hook := range []string{"trap", "post-index-change", "reference-transaction"} {
		m.Write(".git/hooks/"+hook, "#!/bin/sh\ntouch "+marker+"\nexit 1\n")
	}
	for _, setting := range []string{"core.fsmonitor", "diff.external", "diff.trap.command", "diff.trap.textconv", "filter.a=b.clean", "filter.a=b.smudge"} {
		m.Git("config", setting, m.Path(".git/hooks/trap"))
	}
	look := func() {
		expect.Equal(t, "diff", m.Diffs(new(pb.GetGitDiffRequest))["file"], "UPDATE @@ -1 +1 @@\n-one\n+two\n")
		expect.Equal(t, "status", expect.Reason(m.GetGitStatus(m.Ctx, &pb.GetGitStatusRequest{ProjectDirectory: m.Project})), "")
		expect.Equal(t, "find", expect.Reason(m.FindFiles(m.Ctx, &pb.FindFilesRequest{ProjectDirectory: m.Project})), "")
	}
	look()
	expect.Equal(t, "ran untrusted", m.Exists(marker), false)
	trust(t, m)
	look()
	expect.Equal(t, "ran trusted", m.Exists(marker), true)
}
