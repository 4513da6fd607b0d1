package api_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/inprocess"
)

func TestReadsTextAsPeopleSaveIt(t *testing.T) {
	m := inprocess.Start(t)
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
		expect.Equal(t, fmt.Sprintf("%.20q", saved), m.Text("file", false), want)
	}
}

func TestConcurrentDownloadsKeepTheirBytes(t *testing.T) {
	m := inprocess.Start(t)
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
	m := inprocess.Start(t)
	plain := filepath.Join(m.Root, "plain")
	m.Write(plain+"/empty", "")
	expect.Equal(t, "adding", expect.Reason(m.AddProject(m.Ctx, &pb.AddProjectRequest{Directory: plain})), "")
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
	m := inprocess.Start(t)
	for _, name := range []string{"build/kept.js", "build/gone.js", "build/made.js", "build/sub/made.js", "build-tools/own.js", "nested/other.js", "nested/.git/HEAD"} {
		m.Write(name, "")
	}
	m.Write(".gitignore", "build/\n")
	m.Git("add", "--force", "build/kept.js", "build/gone.js")
	for _, want := range [][]string{{"build/gone.js", "build/kept.js", "build-tools/own.js"}, {"build/kept.js", "build-tools/own.js"}} {
		found, err := m.FindFiles(m.Ctx, &pb.FindFilesRequest{ProjectDirectory: m.Project, Query: ".js"})
		expect.NoError(t, err)
		expect.Equal(t, "paths", slices.Sorted(slices.Values(found.GetPaths())), slices.Sorted(slices.Values(want)))
		expect.NoError(t, os.RemoveAll(m.Path("build/gone.js")))
	}
}

func TestWatchesOpenFiles(t *testing.T) {
	m := inprocess.Start(t)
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
	m := inprocess.Start(t)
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
