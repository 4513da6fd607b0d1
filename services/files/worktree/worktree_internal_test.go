package worktree

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/homebase/homebase/services/files/git"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/rig"
)

func TestCheckVacant(t *testing.T) {
	root := t.TempDir()
	expect.NoError(t, rig.WriteFile(filepath.Join(root, "full/file"), ""))
	expect.NoError(t, os.Mkdir(filepath.Join(root, "empty"), 0o700))
	linked := []git.Worktree{{Directory: filepath.Join(root, "fix")}}
	for name, vacant := range map[string]bool{
		"new/deep": true, "empty": true, "fix2": true,
		"full": false, "full/file": false, "fix": false, "fix/inner": false,
	} {
		expect.Equal(t, name, checkVacant(filepath.Join(root, name), linked) == nil, vacant)
	}
}
