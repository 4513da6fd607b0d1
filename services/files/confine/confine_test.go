package confine_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/homebase/homebase/services/files/confine"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/rig"
)

func TestFolderSwappedForALinkLeaksNothing(t *testing.T) {
	root, outside := t.TempDir(), t.TempDir()
	at := func(name string) string { return filepath.Join(root, name) }
	expect.NoError(t, rig.WriteFile(at("real/file"), "inside"))
	expect.NoError(t, rig.WriteFile(filepath.Join(outside, "file"), "outside"))
	expect.NoError(t, os.Symlink(outside, at("link")))

	stop, stopped := make(chan struct{}), make(chan struct{})
	defer func() { close(stop); <-stopped }()
	go func() {
		defer close(stopped)
		for {
			for _, name := range []string{"real", "link"} {
				_ = os.Rename(at(name), at("folder"))
				_ = os.Rename(at("folder"), at(name))
			}
			select {
			case <-stop:
				return
			default:
			}
		}
	}()
	for attempts, opened := 0, 0; attempts < 20_000 || opened == 0; attempts++ {
		if file, err := (confine.Scope{Root: root}).OpenFile("folder/file"); err == nil {
			content, err := io.ReadAll(file)
			if opened++; errors.Join(err, file.Close()) != nil || string(content) != "inside" {
				t.Fatalf("read %q, %v", content, err)
			}
		}
	}
}
