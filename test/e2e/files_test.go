package e2e_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sync/errgroup"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
)

// text returns a file's content, or else the error's reason.
func text(m *harness.Mesh, path string, external bool) string {
	read, err := m.ReadContent(m.Ctx, &pb.ReadContentRequest{ProjectDirectory: m.Project, Path: path, AllowExternalFile: external, Encoding: "ebcdic"})
	return read.GetContent() + expect.Reason(nil, err)
}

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
		expect.Equal(t, path, [2]string{text(m, path, false), text(m, path, true)}, want)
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
		expect.Equal(t, path, text(m, path, true), "SECRET_FILE")
	}
	for _, path := range []string{"locales/en/auth.json", "any/settings.json", profiles + "/codex/new/AGENTS.md"} {
		m.Write(path, "harmless")
		expect.Equal(t, path, text(m, path, true), "harmless")
	}
}

func TestReadsTextAsPeopleSaveIt(t *testing.T) {
	m := harness.Start(t)
	for saved, want := range map[string]string{
		"":                           "",
		"a\r\nb\r\n":                 "a\r\nb\r\n",
		"\xef\xbb\xbfcafé":           "café",
		"\xef\xbb\xbfa\xffb":         "a\uFFFDb",
		"\xff\xfeh\x00\xe9\x00":      "hé",
		"\xfe\xff\x00h\x00\xe9":      "hé",
		"stray \xe9 byte":            "stray \uFFFD byte",
		"\x89PNG\r\n\x1a\n\x00\x00":  "FILE_IS_BINARY",
		strings.Repeat("x", 2<<20):   strings.Repeat("x", 2<<20),
		strings.Repeat("x", 2<<20+1): "TEXT_TOO_LARGE",
	} {
		m.Write("file", saved)
		expect.Equal(t, fmt.Sprintf("%.20q", saved), text(m, "file", false), want)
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
	last := newGateway(t, m).call("files.readBinary", fmt.Sprintf(`{"projectDirectory": %q, "path": "big.js", "offset": %d}`, m.Project, 5<<30))
	expect.Equal(t, "past 4 GiB", []any{last["byteCount"], last["nextOffset"], last["dataBase64"]}, []any{float64(5<<30 + 1), nil, "AA=="})
}

func TestConcurrentDownloadsKeepTheirBytes(t *testing.T) {
	m := harness.Start(t)
	var downloads errgroup.Group
	for i := range 6 {
		name := fmt.Sprint(i)
		content := bytes.Repeat([]byte(name), 4<<20-i<<19)
		m.Write(name, string(content))
		downloads.Go(func() error {
			for range 8 {
				block, err := m.ReadBinary(m.Ctx, &pb.ReadBinaryRequest{ProjectDirectory: m.Project, Path: name})
				if err != nil || !bytes.Equal(block.GetData(), content) {
					return errors.Join(fmt.Errorf("file %s did not come as it is", name), err)
				}
			}
			return nil
		})
	}
	expect.NoError(t, downloads.Wait())
}

func TestFindsFilesByName(t *testing.T) {
	m := harness.Start(t)
	plain := filepath.Join(m.Root, "plain")
	m.Write(plain+"/empty", "")
	m.MustCLI("trust", "--revoke", plain)
	for _, root := range []string{m.Project, plain} {
		write := func(name, content string) { m.Write(filepath.Join(root, name), content) }
		find := func(query string) []string {
			found, err := m.FindFiles(m.Ctx, &pb.FindFilesRequest{ProjectDirectory: root, Query: query})
			expect.NoError(t, err)
			return found.GetPaths()
		}
		write(".gitignore", "node_modules/\n*.log\n")
		for _, name := range []string{"src/UserList.tsx", "docs/users/list.md", "src/user.go", "test/super_user.go", "node_modules/user.js", "logs/user.log"} {
			write(name, "")
		}
		expect.Equal(t, "user", find("user"), []string{"src/user.go", "src/UserList.tsx", "test/super_user.go", "docs/users/list.md"})
		expect.Equal(t, "scattered", find("usr lst"), []string{"src/UserList.tsx", "docs/users/list.md"})

		// Every kind of change shows at once, however recent the last search.
		write("logs/Über.txt", "")
		write("logs/über.log", "")
		expect.Equal(t, "added", find("über"), []string{"logs/Über.txt"})
		expect.NoError(t, os.Remove(filepath.Join(root, "src/user.go")))
		expect.Equal(t, "removed", find("user.go"), []string{"test/super_user.go"})
		write(".gitignore", "*.go\n*.log\n")
		expect.Equal(t, "rules changed", find("user."), []string{"node_modules/user.js", "src/UserList.tsx", "docs/users/list.md"})
		write("src/new/deep/made.txt", "")
		write("src/new/deep/made.log", "")
		expect.Equal(t, "a new folder", find("made"), []string{"src/new/deep/made.txt"})
		write("src/.gitignore", "deep/\n")
		expect.Equal(t, "rules for a folder below", find("made"), nil)
		expect.NoError(t, os.Remove(filepath.Join(root, "src/.gitignore")))
		expect.NoError(t, os.Rename(filepath.Join(root, "src/new"), filepath.Join(root, "docs/moved")))
		expect.Equal(t, "a folder moved", find("made"), []string{"docs/moved/deep/made.txt"})
	}
}

func TestFindsTrackedFilesInSpiteOfRules(t *testing.T) {
	m := harness.Start(t)
	for _, name := range []string{"build/kept.js", "build/gone.js", "build/made.js", "build/sub/made.js", "build-tools/own.js", "nested/other.js", "nested/.git/HEAD"} {
		m.Write(name, "")
	}
	m.Write(".gitignore", "build/\n")
	git(t, m, "add", "--force", "build/kept.js", "build/gone.js")
	for _, want := range [][]string{{"build/gone.js", "build/kept.js", "build-tools/own.js"}, {"build/kept.js", "build-tools/own.js"}} {
		found, err := m.FindFiles(m.Ctx, &pb.FindFilesRequest{ProjectDirectory: m.Project, Query: ".js"})
		expect.NoError(t, err)
		expect.Equal(t, "paths", slices.Sorted(slices.Values(found.GetPaths())), slices.Sorted(slices.Values(want)))
		expect.NoError(t, os.RemoveAll(m.Path("build/gone.js")))
	}
}

func TestWatchesOpenFiles(t *testing.T) {
	m := harness.Start(t)
	changes, err := m.WatchFiles(m.Ctx, &pb.WatchFilesRequest{ProjectDirectory: m.Project, Paths: []string{"dist/site/page"}})
	expect.NoError(t, err)
	awaitCurrent := func() {
		t.Helper()
		now, _ := m.ReadContent(m.Ctx, &pb.ReadContentRequest{ProjectDirectory: m.Project, Path: "dist/site/page"})
		for seen := false; !seen; {
			change, err := changes.Recv()
			expect.NoError(t, err)
			seen = change.GetContentVersion() == now.GetContentVersion()
		}
	}
	awaitCurrent()
	for _, change := range []func(){
		func() { m.Write("dist/site/page", "made") },
		func() { m.Write("dist/site/page", "written") },
		func() {
			m.Write("saved", "by renaming")
			expect.NoError(t, os.Rename(m.Path("saved"), m.Path("dist/site/page")))
		},
		func() { expect.NoError(t, os.RemoveAll(m.Path("dist"))) },
		func() { m.Write("dist/site/page", "built again") },
	} {
		change()
		awaitCurrent()
	}
}

func TestMediaRenditions(t *testing.T) {
	m := harness.Start(t)
	rendition := func(path string) (*pb.ReadMediaRenditionResponse, error) {
		return m.ReadMediaRendition(m.Ctx, &pb.ReadMediaRenditionRequest{ProjectDirectory: m.Project, Path: path})
	}
	var photo, icon bytes.Buffer
	expect.NoError(t, jpeg.Encode(&photo, image.NewGray(image.Rect(0, 0, 2560, 160)), nil))
	expect.NoError(t, png.Encode(&icon, image.NewNRGBA(image.Rect(0, 0, 16, 8))))
	// An EXIF segment that says "rotate by 90°", as a phone writes.
	const sideways = "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	m.Write("photo.JPG", photo.String()[:2]+sideways+photo.String()[2:])
	m.Write("icon", icon.String())
	for path, want := range map[string]string{"photo.JPG": "image/jpeg 128×2048", "icon": "image/png 16×8"} {
		scaled, err := rendition(path)
		expect.NoError(t, err)
		size, _, err := image.DecodeConfig(bytes.NewReader(scaled.GetData()))
		expect.NoError(t, err)
		expect.Equal(t, path, []any{fmt.Sprintf("%s %d×%d", scaled.GetMimeType(), size.Width, size.Height), scaled.GetOriginalByteCount()}, []any{want, int64(len(m.Read(path)))})
		again, err := rendition(path)
		expect.NoError(t, err)
		expect.Equal(t, "from the cache", again, scaled)
	}

	m.Write("bomb.gif", "GIF89a\xff\xff\xff\xff\x00\x00\x00")
	m.Write("cut.png", icon.String()[:40])
	m.Write("notes.txt", "words")
	m.Write("film.mp4", strings.Repeat("x", 1<<20+1))
	for name, size := range map[string]int64{"huge.png": 1<<30 + 1, "long.avi": 256<<20 + 1} {
		m.Write(name, "")
		expect.NoError(t, os.Truncate(m.Path(name), size))
	}
	for path, want := range map[string]string{
		"bomb.gif": "MEDIA_TOO_LARGE", "huge.png": "MEDIA_TOO_LARGE", "long.avi": "MEDIA_TOO_LARGE", "cut.png": "MEDIA_UNREADABLE", "notes.txt": "NOT_MEDIA",
	} {
		expect.Equal(t, path, expect.Reason(rendition(path)), want)
	}
	film, err := rendition("film.mp4")
	expect.NoError(t, err)
	expect.Equal(t, "a range of video", []any{len(film.GetData()), film.GetNextOffset(), film.GetMimeType()}, []any{1 << 20, int64(1 << 20), "video/mp4"})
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
