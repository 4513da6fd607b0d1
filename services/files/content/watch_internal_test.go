package content

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/files/confine"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/rig"
)

func TestEachSystemsWatcherSeesEveryKindOfChange(t *testing.T) {
	for _, goos := range []string{"linux", "darwin"} {
		root := t.TempDir()
		at := func(name string) string { return filepath.Join(root, name) }
		publish := func(content string) error {
			if err := rig.WriteFile(at("draft"), content); err != nil {
				return err
			}
			return os.Rename(at("draft"), at("dist/page"))
		}
		changes := []func() error{
			func() error { return rig.WriteFile(at("dist/page"), "created") },
			func() error { return rig.WriteFile(at("dist/page"), "written in place") },
			func() error { return publish("replaced") },
			func() error { return os.RemoveAll(at("dist")) },
		}

		ctx, stop := context.WithTimeout(t.Context(), expect.Patience)
		var exists []bool
		_ = watch(ctx, newWatcher(goos), confine.Scope{Root: root}, []string{"dist/page"}, func(seen *pb.WatchFilesResponse) error {
			exists = append(exists, seen.GetContentVersion() != "")
			if len(exists) > len(changes) {
				return context.Canceled
			}
			return changes[len(exists)-1]()
		})
		stop()
		expect.Equal(t, goos, exists, []bool{false, true, true, true, false})
	}
}

func TestWatchingOnAMacHoldsNoDescriptor(t *testing.T) {
	descriptors := func() int {
		open, err := os.ReadDir("/dev/fd")
		expect.NoError(t, err)
		return len(open)
	}
	before := descriptors()
	w := newWatcher("darwin")
	defer w.Close()
	w.add(filepath.Join(t.TempDir(), "file"))
	expect.Equal(t, "open descriptors", descriptors(), before)
}
