package api_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/uuid"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/inprocess"
)

func TestTextSaysHowItWasDecoded(t *testing.T) {
	m := inprocess.Start(t)
	read := func(saved, label string) (*pb.ReadContentResponse, error) {
		m.Write("file", saved)
		return m.ReadContent(m.Ctx, &pb.ReadContentRequest{ProjectDirectory: m.Project, Path: "file", DecodeAs: label})
	}
	for _, c := range []struct {
		saved, label string
		want         *pb.ReadContentResponse
	}{
		{"Größe", "", &pb.ReadContentResponse{Content: "Größe", Encoding: "utf-8", Exact: true}},
		{"Gr\xf6\xdfe", "", &pb.ReadContentResponse{Content: "Gr\uFFFD\uFFFDe", Encoding: "utf-8", Lossy: true}},
		{"Gr\xf6\xdfe", "latin1", &pb.ReadContentResponse{Content: "Größe", Encoding: "windows-1252", Exact: true}},
		{"\xff\xfeh\x00", "", &pb.ReadContentResponse{Content: "h", Encoding: "utf-16le", ByteOrderMark: true, Exact: true}},
		{"h\x00i\x00", "utf-16le", &pb.ReadContentResponse{Content: "hi", Encoding: "utf-16le", Exact: true}},
	} {
		text, err := read(c.saved, c.label)
		expect.NoError(t, err)
		text.ContentVersion = ""
		expect.Equal(t, fmt.Sprintf("%q as %q", c.saved, c.label), text, c.want)
	}
	expect.Equal(t, "UTF-16 without a mark", expect.Reason(read("h\x00i\x00", "")), "FILE_IS_BINARY")
	expect.Equal(t, "an unknown encoding", expect.Reason(read("a", "ebcdic")), "INVALID_PARAMETERS")
}

func TestDiffsSayThatTheyAreNotUTF8(t *testing.T) {
	m := inprocess.Start(t)
	m.CommitAll(map[string]string{"tracked": "Ma\xdf\n", "long": ""})
	m.Write("tracked", "Gr\xf6\xdfe\n")
	m.Write("new", "caf\xe9\n")
	m.Write("marked", "\xff\xfe\xe9\x00\n\x00\x0a\x01\n\x00")
	// Each is cut within a character.
	m.Write("long", strings.Repeat("日", 200_000))
	m.Write("long and new", "a\n"+strings.Repeat("日", 200_000))
	diff := func(path, label string) (*pb.GetGitDiffResponse, error) {
		return m.GetGitDiff(m.Ctx, &pb.GetGitDiffRequest{ProjectDirectory: m.Project, Path: path, DecodeAs: label})
	}
	all, err := diff("", "")
	expect.NoError(t, err)
	got := map[string][]any{}
	for _, file := range all.GetFiles() {
		got[file.GetPath()] = []any{file.GetDiff(), file.GetLossy(), file.GetTruncated()}
	}
	expect.Equal(t, "diff, lossy and truncated", got, map[string][]any{
		"tracked":      {"@@ -1 +1 @@\n-Ma\uFFFD\n+Gr\uFFFD\uFFFDe\n", true, false},
		"new":          {"@@ -0,0 +1,1 @@\n+caf\uFFFD\n", true, false},
		"marked":       {"@@ -0,0 +1,2 @@\n+é\n+Ċ\n", false, false},
		"long":         {"@@ -0,0 +1 @@\n", false, true},
		"long and new": {"@@ -0,0 +1,1 @@\n+a\n", false, true},
	})
	for path, want := range map[string]string{"tracked": "@@ -1 +1 @@\n-Maß\n+Größe\n", "new": "@@ -0,0 +1,1 @@\n+café\n"} {
		one, err := diff(path, "latin1")
		expect.NoError(t, err)
		expect.Equal(t, path, []any{one.GetFiles()[0].GetDiff(), one.GetFiles()[0].GetLossy()}, []any{want, false})
	}
	for _, label := range []string{"utf-16le", "ebcdic"} {
		expect.Equal(t, label, expect.Reason(diff("", label)), "INVALID_PARAMETERS")
	}
}

func TestDiffsOfUTF16(t *testing.T) {
	m := inprocess.Start(t)
	const before, after = "\xff\xfea\x00\n\x00b\x00\n\x00", "\xff\xfea\x00\n\x00\xe9\x00\n\x00"
	m.CommitAll(map[string]string{"changed": before, "converted": before, "deleted": "\xfe\xff\x00z\x00\n", "logo": "\x00a", "old/.credentials.json": before + before})
	m.Git("switch", "--create", "feature")
	m.Git("rm", "deleted", "old/.credentials.json")
	for name, saved := range map[string]string{"changed": after, "converted": "a\nc\n", "logo": "\x00b", "added": "\xff\xfen\x00\n\x00"} {
		m.Write(name, saved)
	}
	m.Git("add", "added")
	want := map[string]string{
		"changed":               "UPDATE @@ -1,2 +1,2 @@\n a\n-b\n+é\n",
		"converted":             "UPDATE @@ -1,2 +1,2 @@\n a\n-b\n+c\n",
		"deleted":               "DELETE @@ -1,1 +0,0 @@\n-z\n",
		"added":                 "ADD @@ -0,0 +1,1 @@\n+n\n",
		"logo":                  "UPDATE binary",
		"old/.credentials.json": "DELETE cut at 0 KiB",
	}
	expect.Equal(t, "the working tree", m.Diffs(new(pb.GetGitDiffRequest)), want)
	m.CommitAll(nil)
	m.Write("changed", before)
	expect.Equal(t, "the branch", m.Diffs(&pb.GetGitDiffRequest{Scope: pb.DiffScope_DIFF_SCOPE_BRANCH}), want)
}

func TestNamesThatAreNotUTF8(t *testing.T) {
	m := inprocess.Start(t)
	const folder, tracked, untracked = "d\uFFFDE9", "d\uFFFDE9/caf\uFFFDE9", "d\uFFFDE9/caf\uFFFDE8"
	m.CommitAll(map[string]string{"d\xe9/caf\xe9": "one\n"})
	m.Write("d\xe9/caf\xe9", "acute\n")
	m.Write("d\xe9/caf\xe8", "grave\n")
	m.Write("d\xe9/caf\uFFFDE9", "as if escaped\n")

	listed, err := m.ListFolder(m.Ctx, &pb.ListFolderRequest{ProjectDirectory: m.Project, Path: folder})
	expect.NoError(t, err)
	var texts string
	for _, entry := range listed.GetEntries() {
		texts += m.Text(folder+"/"+entry.GetName(), false)
	}
	expect.Equal(t, "what the folder lists", texts, "grave\nacute\nas if escaped\n")

	status, err := m.GetGitStatus(m.Ctx, &pb.GetGitStatusRequest{ProjectDirectory: m.Project})
	expect.NoError(t, err)
	texts = ""
	for _, change := range status.GetChanges() {
		texts += m.Text(change.GetPath(), false)
	}
	expect.Equal(t, "what the status lists", texts, "acute\ngrave\nas if escaped\n")

	found, err := m.FindFiles(m.Ctx, &pb.FindFilesRequest{ProjectDirectory: m.Project, Query: untracked})
	expect.NoError(t, err)
	expect.Equal(t, "what the finder lists", found.GetPaths(), []string{untracked})

	for path, want := range map[string]string{tracked: "UPDATE @@ -1 +1 @@\n-one\n+acute\n", untracked: "ADD @@ -0,0 +1,1 @@\n+grave\n"} {
		expect.Equal(t, "a diff", m.Diffs(&pb.GetGitDiffRequest{Path: path}), map[string]string{path: want})
	}
	block, err := m.ReadBinary(m.Ctx, &pb.ReadBinaryRequest{ProjectDirectory: m.Project, Path: tracked})
	expect.NoError(t, err)
	watch, err := m.WatchFiles(m.Ctx, &pb.WatchFilesRequest{ProjectDirectory: m.Project, Paths: []string{tracked}})
	expect.NoError(t, err)
	first, err := watch.Recv()
	expect.NoError(t, err)
	expect.Equal(t, "the watch", first, &pb.WatchFilesResponse{Path: tracked, ContentVersion: block.GetContentVersion()})

	m.Write("d\xe9/page\xe9.html", "<p>Shown</p>")
	id := uuid.NewString()
	_, err = m.OpenHtml(m.Ctx, &pb.OpenHtmlRequest{PreviewId: id, ProjectDirectory: m.Project, Path: folder + "/page\uFFFDE9.html"})
	expect.NoError(t, err)
	page, err := m.ReadHtmlPreviewResource(m.Ctx, &pb.ReadHtmlPreviewResourceRequest{PreviewId: id, Path: "/" + folder + "/page\uFFFDE9.html"})
	expect.NoError(t, err)
	expect.Contains(t, "the preview", string(page.GetData()), "Shown")
}

func TestEscapedNamesAreConfined(t *testing.T) {
	m := inprocess.Start(t)
	m.Write(filepath.Join(m.Root, "out\xe9"), "outside")
	m.Write("d\xe9/.credentials.json", "key")
	m.Write(".credentialſ.json", "key")
	m.Write(".claude.json\xe9", "key")
	expect.NoError(t, os.Symlink(m.Root, m.Path("up\xe9")))
	expect.NoError(t, os.Symlink(m.Dir().Data("token"), m.Path("d\xe9/link\xe9")))
	for path, want := range map[string][2]string{
		"../out\uFFFDE9":                   {"OUTSIDE_WORKTREE", "outside"},
		"up\uFFFDE9/out\uFFFDE9":           {"OUTSIDE_WORKTREE", "outside"},
		"\uFFFD2E\uFFFD2E/out\uFFFDE9":     {"FILE_NOT_FOUND", "FILE_NOT_FOUND"},
		"d\uFFFDE9/link\uFFFDE9":           {"OUTSIDE_WORKTREE", "SECRET_FILE"},
		"d\uFFFDE9/.credentials.json":      {"SECRET_FILE", "SECRET_FILE"},
		".credential\uFFFDC5\uFFFDBF.json": {"SECRET_FILE", "SECRET_FILE"},
		".claude.json\uFFFDE9":             {"SECRET_FILE", "SECRET_FILE"},
	} {
		expect.Equal(t, path, [2]string{m.Text(path, false), m.Text(path, true)}, want)
	}
	const secret = "d\uFFFDE9/.credentials.json"
	expect.Equal(t, "a diff", m.Diffs(&pb.GetGitDiffRequest{Path: secret}), map[string]string{secret: "ADD cut at 0 KiB"})
}
