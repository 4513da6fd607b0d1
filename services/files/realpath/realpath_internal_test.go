package realpath

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/homebase/homebase/test/expect"
)

func TestPathsGetTheSpellingOfTheDisk(t *testing.T) {
	root := t.TempDir()
	const typed, stored = "code/cafe\u0301", "Code/Caf\u00e9"
	expect.NoError(t, os.MkdirAll(filepath.Join(root, typed, "unreadable"), 0o700))
	expect.NoError(t, os.Symlink(typed, filepath.Join(root, "link")))
	asMacOS := func(path string) (string, bool) {
		return strings.Replace(path, typed, stored, 1), filepath.Base(path) != "unreadable"
	}
	for path, want := range map[string]string{typed: stored, "link": stored, "link/unreadable": stored + "/unreadable"} {
		got, err := resolve(filepath.Join(root, path), asMacOS)
		expect.NoError(t, err)
		expect.Equal(t, path, got, filepath.Join(root, want))
	}
}

func TestPartialKeepsWhatIsMissing(t *testing.T) {
	root := t.TempDir()
	expect.NoError(t, os.Symlink(".", filepath.Join(root, "link")))
	expect.Equal(t, "the path", Partial(filepath.Join(root, "link/not/yet")), filepath.Join(root, "not/yet"))
}

func TestRelative(t *testing.T) {
	for path, want := range map[string][]any{
		"/app":        {"", true},
		"/app/a/b":    {"a/b", true},
		"/app/..x":    {"..x", true},
		"/app2":       {"", false},
		"/":           {"", false},
		"/app/../etc": {"", false},
	} {
		relative, inside := Relative("/app", path)
		expect.Equal(t, path, []any{relative, inside}, want)
	}
}
