// Package harness gives tests a running mesh in a rig, and words for waiting on
// it. Its methods fail the test instead of returning errors.
package harness

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/test/rig"
)

// patience only bounds how long a failing test takes.
const patience = 90 * time.Second

var binary string

// Main is TestMain for a package that uses the harness. It builds Homebase, with
// the race detector if the tests have it.
func Main(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == mcpArgument {
		serveMCP()
		return
	}
	folder, err := os.MkdirTemp("", "hb")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	binary = filepath.Join(folder, "homebase")

	info, _ := debug.ReadBuildInfo()
	race := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	build := exec.CommandContext(context.Background(), "go", "build", fmt.Sprint("-race=", race), "-o", binary, "./cli/homebase")
	build.Dir = rig.Repository()
	if output, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("build homebase: %v\n%s", err, output))
	}
	m.Run()
}

// Check fails the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal fails the test unless got is want.
func Equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// Contains fails the test unless the text has every part.
func Contains(t testing.TB, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%s lacks %q:\n%.4000s", what, part, text)
		}
	}
}

// Lacks fails the test if the text has any of the parts.
func Lacks(t testing.TB, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Fatalf("%s has %q:\n%.4000s", what, part, text)
		}
	}
}

// Reason returns an error's reason, or "" for nil. It takes a call's two results.
func Reason(_ any, err error) string {
	if err == nil {
		return ""
	}
	return fault.From(err).Reason
}

// Await returns once the condition holds.
func Await(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
