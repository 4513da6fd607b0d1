package supervisor

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"github.com/homebase/homebase/internal/fault"
)

// Detach runs this program with the arguments in a session of its own, and
// returns once it has printed something, as `up` does when the mesh is ready. If
// it exits instead, its standard error must hold an error as JSON.
func Detach(ctx context.Context, args ...string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// The mesh must not keep a lock or a pipe that our own caller passed to us.
	inherited, _ := os.ReadDir("/dev/fd")
	for _, entry := range inherited {
		if fd, _ := strconv.Atoi(entry.Name()); fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
	var stderr bytes.Buffer
	command := exec.Command(self, args...) //nolint:noctx // It is meant to outlive us.
	command.Stderr, command.SysProcAttr = &stderr, &syscall.SysProcAttr{Setsid: true}
	stdout, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = command.Process.Signal(syscall.SIGTERM) })()

	if n, _ := stdout.Read(make([]byte, 1)); n > 0 {
		return nil
	}
	_ = command.Wait()
	var failure struct{ Error fault.Wire }
	if json.Unmarshal(stderr.Bytes(), &failure) == nil {
		return failure.Error.Err()
	}
	return cmp.Or(ctx.Err(), fmt.Errorf("the mesh did not start (%s): %s", command.ProcessState, &stderr))
}
