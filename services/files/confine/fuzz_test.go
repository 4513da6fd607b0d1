package confine_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/files/confine"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/rig"
)

func FuzzNoPathLeavesTheRoot(f *testing.F) {
	top, err := filepath.EvalSymlinks(f.TempDir())
	expect.NoError(f, err)
	for name, content := range map[string]string{"r/a": "inside", "r/d/a": "inside", "r/d/.credentials.json": "secret", "r2/a": "outside", "a": "outside"} {
		expect.NoError(f, rig.WriteFile(filepath.Join(top, name), content))
	}
	for name, target := range map[string]string{"r/i": "d", "r/o": "../r2", "r/u": "..", "r/l": "l", "r/s": "d/.credentials.json", "r/d/b": top + "/a", "r2/b": "../r"} {
		expect.NoError(f, os.Symlink(target, filepath.Join(top, name)))
	}
	for _, seed := range []string{"a", "i/a", "../a", "../r2/a", "o/a", "o/../a", "u/r/a", "o/b/d/b", "l", "s", "d//./../a", "~/r/a", "~/r2/a", "a\x00", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, path string) {
		file, err := confine.Scope{Root: top + "/r"}.OpenFile(strings.Replace(path, "~", top, 1))
		if err != nil {
			expect.Equal(t, "a refusal with no cause", fault.Is(err, fault.Internal) || path == "i/a", false)
			return
		}
		defer file.Close()
		content, err := io.ReadAll(file)
		expect.NoError(t, err)
		expect.Equal(t, "what was read", string(content), "inside")
	})
}
