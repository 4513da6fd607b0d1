//go:build install

package install_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
)

func TestDistWithTheTarOfAMac(t *testing.T) {
	t.Parallel()
	bsdtar := harness.Optional(t, "bsdtar")
	programs, tree, out := t.TempDir(), t.TempDir(), t.TempDir()
	expect.NoError(t, os.Symlink(bsdtar, filepath.Join(programs, "tar")))
	expect.NoError(t, os.Mkdir(filepath.Join(tree, "bin"), 0o700))
	expect.NoError(t, os.WriteFile(filepath.Join(tree, "bin", "homebase"), []byte("the program"), 0o700))

	onAMac := []string{"PATH=" + programs + ":" + os.Getenv("PATH"), "GOOS=darwin", "GOARCH=arm64"}
	expect.Contains(t, "dist", inCheckout(t, onAMac, "packaging/dist", tree, "v1.2.0", out), "There is no .deb")

	listing := inCheckout(t, nil, "tar", "-tvzf", filepath.Join(out, "homebase_1.2.0_darwin_arm64.tar.gz"))
	expect.Contains(t, "the archive", listing, " homebase_1.2.0_darwin_arm64/bin/homebase\n", "/THIRD-PARTY-NOTICES\n")
	for line := range strings.Lines(listing) {
		expect.Contains(t, "the owner", line, " root/root ")
	}
}
