package e2e_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
)

func TestPathsAreConfined(t *testing.T) {
	m := harness.Start(t)
	outside := filepath.Join(m.Home, "outside")
	m.Write("src/inside", "inside")
	m.Write(outside, "outside")
	m.Write(m.Project+"-sibling/file", "sibling")
	m.Write(filepath.Join(m.Home, ".codex", "auth.json"), "key")
	m.Write(filepath.Join(m.Home, ".claude", ".credentials.json"), "key")
	for link, target := range map[string]string{"absolute": m.Path("src"), "out": m.Home, "loop": "loop"} {
		expect.NoError(t, os.Symlink(target, m.Path(link)))
	}
	expect.NoError(t, os.Link(m.Dir().Data("token"), m.Path("hard")))
	expect.NoError(t, syscall.Mkfifo(m.Path("fifo"), 0o600))

	for path, want := range map[string][2]string{
		"src/../src/inside":             {"inside", "inside"},
		m.Path("src/inside"):            {"inside", "inside"},
		"absolute/inside":               {"inside", "inside"},
		"../home/outside":               {"OUTSIDE_WORKTREE", "outside"},
		outside:                         {"OUTSIDE_WORKTREE", "outside"},
		"out/outside":                   {"OUTSIDE_WORKTREE", "outside"},
		"../project-sibling/file":       {"OUTSIDE_WORKTREE", "sibling"},
		"../absent":                     {"OUTSIDE_WORKTREE", "FILE_NOT_FOUND"},
		"out/.codex/auth.json":          {"OUTSIDE_WORKTREE", "SECRET_FILE"},
		"out/.claude/.credentials.json": {"OUTSIDE_WORKTREE", "SECRET_FILE"},
		m.Dir().Data("appdata.db"):      {"OUTSIDE_WORKTREE", "SECRET_FILE"},
		"hard":                          {"SECRET_FILE", "SECRET_FILE"},
		"fifo":                          {"SPECIAL_FILE", "SPECIAL_FILE"},
		"/dev/zero":                     {"OUTSIDE_WORKTREE", "SPECIAL_FILE"},
		"/proc/self/environ":            {"OUTSIDE_WORKTREE", ""},
		"src":                           {"IS_A_FOLDER", "IS_A_FOLDER"},
		"loop":                          {"FILE_NOT_FOUND", "FILE_NOT_FOUND"},
		"nul\x00":                       {"FILE_NOT_FOUND", "FILE_NOT_FOUND"},
	} {
		expect.Equal(t, path, [2]string{m.Text(path, false), m.Text(path, true)}, want)
	}
	expect.Equal(t, "another folder", expect.Reason(m.ReadContent(m.Ctx, &pb.ReadContentRequest{ProjectDirectory: m.Home, Path: "outside"})), "NOT_A_WORKTREE")

	listed, err := m.ListFolder(m.Ctx, &pb.ListFolderRequest{ProjectDirectory: m.Project, PageSize: 4})
	expect.NoError(t, err)
	rest, err := m.ListFolder(m.Ctx, &pb.ListFolderRequest{ProjectDirectory: m.Project, PageToken: listed.GetNextPageToken()})
	expect.NoError(t, err)
	var entries []string
	for _, entry := range append(listed.GetEntries(), rest.GetEntries()...) {
		entries = append(entries, entry.GetName()+strings.TrimPrefix(entry.GetKind().String(), "ENTRY_KIND"))
	}
	expect.Equal(t, "entries", entries, []string{".git_FOLDER", "absolute_FOLDER", "src_FOLDER", "fifo_OTHER", "hard_FILE", "loop_OTHER", "out_OTHER"})
}

func TestCredentialsOfEveryProfileAreRefused(t *testing.T) {
	m := harness.Start(t)
	profiles, signedIn := filepath.Join(string(m.Dir()), "profiles"), filepath.Join(m.Home, "work-codex")
	expect.NoError(t, os.Mkdir(signedIn, 0o700))
	login := m.Command(m.Ctx, m.Env[harness.AgentVariable(pb.Agent_AGENT_CODEX)], "login", "--with-api-key")
	login.Env, login.Stdin = append(login.Env, "CODEX_HOME="+signedIn), strings.NewReader("key")
	expect.Equal(t, "login", m.Run(login).Status, 0)
	m.Write("vault/shared", "key")
	m.Write("linked/config.toml", "")
	for link, target := range map[string]string{"linked/auth.json": "../vault/shared", "innocent": signedIn + "/auth.json"} {
		expect.NoError(t, os.Symlink(target, m.Path(link)))
	}
	secrets := []string{
		profiles + "/codex/new/auth.json", profiles + "/claude/new/.credentials.json", profiles + "/claude/new/.claude.json",
		"any/.credentials.json", "any/.Claude.JSON", "any/backups/.claude.json.backup.1", "linked/Auth.json",
	}
	for _, path := range secrets {
		m.Write(path, "key")
	}
	for _, path := range append(secrets, signedIn+"/auth.json", "linked/auth.json", "innocent") {
		expect.Equal(t, path, m.Text(path, true), "SECRET_FILE")
	}
	for _, path := range []string{"locales/en/auth.json", "any/settings.json", profiles + "/codex/new/AGENTS.md"} {
		m.Write(path, "harmless")
		expect.Equal(t, path, m.Text(path, true), "harmless")
	}
}

func TestDownloadsNeverJoinTwoVersions(t *testing.T) {
	m := harness.Start(t)
	content := harness.NumberedLines(9 << 20)
	m.Write("out/big.js", content)
	request := &pb.ReadBinaryRequest{ProjectDirectory: m.Project, Path: "out/big.js", Offset: 4 << 20}
	block, err := m.ReadBinary(m.Ctx, request)
	expect.NoError(t, err)
	expect.Equal(t, "a block", []any{string(block.GetData()) == content[4<<20:8<<20], block.GetNextOffset(), block.GetByteCount(), block.GetMimeType()},
		[]any{true, int64(8 << 20), int64(len(content)), "text/javascript"})

	term := openTerminal(t, m.Homebase(m.Ctx, "get", "out/big.js"))
	term.expect("100%", "")
	expect.Equal(t, "get", []any{term.exitStatus(), m.Read("big.js") == content}, []any{0, true})
	expect.Equal(t, "over a file", m.CLI("get", "out/big.js").Status, 6)
	expect.Equal(t, "to a pipe", m.MustCLI("get", "out/big.js", "-") == content, true)

	// The pipe holds the download after its first block.
	slow := m.Homebase(m.Ctx, "get", "out/big.js", "-")
	var stderr strings.Builder
	slow.Stderr = &stderr
	stdout, err := slow.StdoutPipe()
	expect.NoError(t, err)
	expect.NoError(t, slow.Start())
	_, err = stdout.Read(make([]byte, 1))
	expect.NoError(t, err)
	m.Write("out/big.js", strings.ToUpper(content))
	rest, _ := io.ReadAll(stdout)
	expect.Equal(t, "a changed file", []any{slow.Wait() != nil, len(rest), stderr.String()}, []any{true, 4<<20 - 1, "File changed while loading. Open it again.\n"})

	m.Write("out/big.js", "short")
	expect.Equal(t, "a file that shrank", expect.Reason(m.ReadBinary(m.Ctx, request)), "FILE_CHANGED")

	expect.NoError(t, os.Truncate(m.Path("big.js"), 5<<30+1))
	last := m.Gateway().Call("files.readBinary", fmt.Sprintf(`{"projectDirectory": %q, "path": "big.js", "offset": %d}`, m.Project, 5<<30))
	expect.Equal(t, "past 4 GiB", []any{last["byteCount"], last["nextOffset"], last["dataBase64"]}, []any{float64(5<<30 + 1), nil, "AA=="})
}

func TestTranscoding(t *testing.T) {
	m := harness.New(t)
	ffmpeg := harness.Optional(t, "ffmpeg")
	expect.Equal(t, "ffmpeg", m.Run(m.Command(m.Ctx, ffmpeg, "-f", "lavfi", "-i", "testsrc=d=0.2:s=99x99", "-f", "lavfi", "-i", "sine=d=0.2", "clip.avi")).Status, 0)
	m.Write("list.mkv", "ffconcat version 1.0\nfile clip.avi\n")
	// A PATH with Git alone, to which ffmpeg is added later.
	bin := filepath.Join(m.Root, "bin")
	m.Env["PATH"] = bin
	expect.NoError(t, errors.Join(os.Mkdir(bin, 0o700), os.Symlink(harness.Optional(t, "git"), filepath.Join(bin, "git"))))
	m.Up()

	request := &pb.ReadMediaRenditionRequest{ProjectDirectory: m.Project, Path: "clip.avi"}
	expect.Equal(t, "without ffmpeg", expect.Reason(m.ReadMediaRendition(m.Ctx, request)), "FFMPEG_MISSING")
	expect.NoError(t, os.Symlink(ffmpeg, filepath.Join(bin, "ffmpeg")))
	converted, err := m.ReadMediaRendition(m.Ctx, request)
	expect.NoError(t, err)
	expect.Contains(t, "the rendition", converted.GetMimeType()+string(converted.GetData()), "video/mp4", "ftyp", "avc1", "mp4a")
	request.Path = "list.mkv"
	expect.Equal(t, "a playlist", expect.Reason(m.ReadMediaRendition(m.Ctx, request)), "MEDIA_UNREADABLE")
}
