package git

import (
	"slices"
	"strings"
	"testing"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/services/files/confine"
	"github.com/homebase/homebase/test/expect"
)

const (
	add    = pb.FileChangeKind_FILE_CHANGE_KIND_ADD
	update = pb.FileChangeKind_FILE_CHANGE_KIND_UPDATE
	remove = pb.FileChangeKind_FILE_CHANGE_KIND_DELETE
)

// The records are laid out as in git-status(1), under "Porcelain Format Version 2".
func TestParseStatus(t *testing.T) {
	const fields = " N... 100644 100644 100644 1111111 2222222 "
	for output, want := range map[string]*pb.GitChange{
		"? new file":                          {Path: "new file", Kind: add, Untracked: true},
		"? caf\xe9":                           {Path: "caf\uFFFDE9", Kind: add, Untracked: true},
		"1 .M" + fields + "a b":               {Path: "a b", Kind: update, Unstaged: true},
		"1 AM" + fields + "a":                 {Path: "a", Kind: add, Staged: true, Unstaged: true},
		"1 AD" + fields + "a":                 {Path: "a", Kind: remove, Staged: true, Unstaged: true},
		"2 R." + fields + "R100 new\x00? old": {Path: "new", MovedFrom: "? old", Kind: update, Staged: true},
		"u UU N... 100644 100644 100644 100644 1111111 2222222 3333333 a b": {Path: "a b", Kind: update, Conflicted: true},
	} {
		expect.Equal(t, output, parseStatus(splitPaths(output+"\x00")).GetChanges(), []*pb.GitChange{want})
	}

	headers := []string{"# branch.oid 1111111", "# branch.head fix", "# branch.upstream origin/fix", "# branch.ab +2 -3"}
	expect.Equal(t, "a branch", parseStatus(headers), &pb.GetGitStatusResponse{Branch: "fix", Upstream: "origin/fix", AheadCount: 2, BehindCount: 3})
	expect.Equal(t, "no branch", parseStatus([]string{"# branch.head (detached)"}).GetBranch(), "")
	for count, truncated := range map[int]bool{maxFiles: false, maxFiles + 1: true} {
		status := parseStatus(slices.Repeat([]string{"? a"}, count))
		expect.Equal(t, "changes, and whether there are more", []any{len(status.GetChanges()), status.GetTruncated()}, []any{maxFiles, truncated})
	}
}

func TestReadPatch(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	const (
		hunk    = "@@ -1 +1 @@\n-a\n+diff --git a/b b/b\n"
		changed = "diff --git a/f b/f\nindex 1111111..2222222 100644\n--- a/f\n+++ b/f\n" + hunk
		renamed = "diff --git a/old b/new\nsimilarity index 100%\nrename from old\nrename to new\n"
		emptied = "diff --git a/e b/e\ndeleted file mode 100644\nindex e69de29..0000000\n"
		binary  = "diff --git a/p b/p\nnew file mode 100644\nindex 0000000..2222222\nBinary files /dev/null and b/p differ\n"
	)
	whole := &pb.FileDiff{Path: "f", Kind: update, Diff: hunk}
	cut := &pb.FileDiff{Path: "f", Kind: update, Diff: "@@ -1 +1 @@\n-a\n", Truncated: true}
	for name, c := range map[string]struct {
		patch          string
		fileRoom, room int
		want           []*pb.FileDiff
	}{
		"nothing": {"", 99, 99, nil},
		"each kind": {changed + renamed + emptied + binary, 99, 99, []*pb.FileDiff{
			whole, {Path: "old", MovedTo: "new", Kind: update}, {Path: "e", Kind: remove}, {Path: "p", Kind: add, Binary: true},
		}},
		"a long file":  {changed, 20, 99, []*pb.FileDiff{cut}},
		"a long patch": {changed + changed, 99, len(hunk) + 20, []*pb.FileDiff{whole, cut}},
		"a secret":     {strings.ReplaceAll(changed, "/f", "/.credentials.json"), 99, 99, []*pb.FileDiff{{Path: ".credentials.json", Kind: update, Truncated: true}}},
	} {
		scope := confine.Scope{Root: t.TempDir(), Secrets: confine.SecretsOf(home.Dir(t.TempDir()))}
		d := &diff{new(pb.GetGitDiffResponse), scope, c.fileRoom, c.room, "", func(*gitdiff.File, *pb.FileDiff) {}}
		expect.NoError(t, d.readPatch(strings.NewReader(c.patch)))
		expect.Equal(t, name, d.GetFiles(), c.want)
	}
}

func TestAdditionHunk(t *testing.T) {
	for content, want := range map[string]string{
		"a\n\nb\n": "@@ -0,0 +1,3 @@\n+a\n+\n+b\n",
		"a":        "@@ -0,0 +1,1 @@\n+a\n\\ No newline at end of file\n",
	} {
		expect.Equal(t, content, additionHunk(content), want)
	}
}

func TestParseWorktree(t *testing.T) {
	for entry, want := range map[string]Worktree{
		"worktree /no such/app\nHEAD 1111111\nbranch refs/heads/fix/login": {Directory: "/no such/app", Branch: "fix/login"},
		"worktree /no such/app.git\nbare":                                  {Directory: "/no such/app.git", Bare: true},
		"worktree /no such/old\nHEAD 1111111\ndetached\nlocked on a disk":  {Directory: "/no such/old", Locked: true},
	} {
		expect.Equal(t, entry, parseWorktree(entry), want)
	}
}
