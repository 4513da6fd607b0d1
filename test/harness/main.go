// Package harness gives tests a running mesh in a rig, and words for waiting on
// it. Its methods fail the test instead of returning errors.
package harness

import (
	"context"
	"os"
	"os/exec"
	"testing"

	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/rig"
)

var binary string

// Main is TestMain for a package that uses the harness. It builds Homebase, with
// the race detector if the tests have it.
func Main(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == mcpArgument {
		serveMCP(os.Args[2], os.Args[3])
		return
	}
	folder, err := os.MkdirTemp("", "hb")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	binary, err = rig.BuildHomebase(context.Background(), folder)
	if err != nil {
		panic(err)
	}
	m.Run()
}

// Optional finds a program that only some tests need. Without it they are skipped,
// but never in CI.
func Optional(t *testing.T, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil && os.Getenv("CI") == "" {
		t.Skipf("this test needs %s; install it with your package manager", program)
	}
	expect.NoError(t, err)
	return path
}
