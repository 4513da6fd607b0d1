package namespace

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

const variable = "HOMEBASE_TEST_IN_NAMESPACE"

// AsUser runs a top-level test as someone whom permissions bind, which they do not root.
// It reports whether the caller is that run. If not, the test is over.
func AsUser(t *testing.T) bool {
	t.Helper()
	return os.Getuid() != 0 || rerun(t, 1000, syscall.CLONE_NEWUSER)
}

// WithMounts is like AsUser, for a test that mounts file systems. They end with it.
func WithMounts(t *testing.T) bool {
	t.Helper()
	return rerun(t, 0, syscall.CLONE_NEWUSER|syscall.CLONE_NEWNS)
}

func rerun(t *testing.T, id int, namespaces uintptr) bool {
	t.Helper()
	if os.Getenv(variable) != "" {
		return true
	}
	t.Parallel()
	var output strings.Builder
	test := exec.CommandContext(t.Context(), "/proc/self/exe", "-test.v", "-test.run=^"+regexp.QuoteMeta(t.Name())+"$")
	test.Env = append(os.Environ(), variable+"=1")
	test.Stdout, test.Stderr = &output, &output
	test.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  namespaces,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Getgid(), Size: 1}},
	}
	err := test.Start()
	if err != nil && os.Getenv("CI") == "" {
		t.Skipf("this test needs user namespaces: %v", err)
	}
	if err == nil {
		err = test.Wait()
	}
	if err != nil || !strings.Contains(output.String(), "--- PASS: "+t.Name()) {
		t.Fatalf("in a namespace: %v\n%s", err, &output)
	}
	return false
}
