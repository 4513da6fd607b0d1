package daemon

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
	"github.com/homebase/homebase/internal/home"
)

// detach runs `homebase up` in a session of its own, and returns once that has printed
// something, which means that the mesh is ready. If it exits instead, its standard error
// holds the cause as JSON.
func (d Daemon) detach(ctx context.Context, address string) error {
	// The mesh must not keep a lock or a pipe that our own caller passed to us.
	inherited, _ := os.ReadDir("/dev/fd")
	for _, entry := range inherited {
		if fd, _ := strconv.Atoi(entry.Name()); fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
	var stderr bytes.Buffer
	command := exec.Command(d.Program, "up", "--json", "--no-open", listenOption+address) //nolint:noctx // It is meant to outlive us.
	command.Env = append(os.Environ(), home.Variable+"="+string(d.Dir))
	command.Stderr = &stderr
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	stdout, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return fmt.Errorf("start the mesh: %w", err)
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
