package browse

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/test/expect"
)

func TestRelativeTo(t *testing.T) {
	parent, err := filepath.EvalSymlinks(t.TempDir())
	expect.NoError(t, err)
	worktree := filepath.Join(parent, "app")
	sibling := filepath.Join(parent, "app2")
	expect.NoError(t, errors.Join(
		os.MkdirAll(filepath.Join(worktree, "web"), 0o700), os.Mkdir(sibling, 0o700),
		os.Symlink(sibling, filepath.Join(worktree, "out")), os.Symlink(worktree, filepath.Join(parent, "in")),
	))
	for path, want := range map[string]string{"app": "", "app/web": "web", "in/web": "web", "app2": sibling, "app/out": sibling} {
		got, err := relativeTo(worktree, filepath.Join(parent, path))
		expect.NoError(t, err)
		expect.Equal(t, path, got, want)
	}
	_, err = relativeTo(worktree, filepath.Join(worktree, "missing"))
	expect.Equal(t, "a missing file", fault.Has(err, reason.FileNotFound), true)
}
