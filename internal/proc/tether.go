package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// drainTimeout bounds the wait for a daemon that has left the group and kept the
// output open.
const drainTimeout = 3 * time.Second

// tetherScript runs its arguments, and kills their process group if standard input ends
// without a line. The kernel ends it when the process at the other end dies.
const tetherScript = `exec 3<&0 </dev/null
{ read -r _ <&3 || kill -s KILL 0; } >/dev/null 2>&1 &
exec "$@" 3<&-`

// A Tether is a command whose process group ends with this process, even if that is killed.
type Tether struct {
	*exec.Cmd
	theirs, ours *os.File // the ends of the pipe that tetherScript reads
}

// NewTether prepares a program that has no input and no terminal, so that a prompt for
// a password fails instead of waiting for ever. Call Close.
func NewTether(ctx context.Context, program string, args ...string) (*Tether, error) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("prepare to run %s: %w", program, err)
	}
	command := exec.CommandContext(ctx, "/bin/sh", append([]string{"-c", tetherScript, "sh", program}, args...)...)
	command.Stdin = theirs
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return &Tether{command, theirs, ours}, nil
}

// Stream starts the command, and copies all that it prints to output. When the command exits or the
// copy fails, its group is killed. A command that failed gives an *exec.ExitError.
func (t *Tether) Stream(output io.Writer) error {
	// Not StdoutPipe, which Wait closes with lines still in it.
	printed, sink, err := os.Pipe()
	if err != nil {
		return err
	}
	defer printed.Close()
	t.Stdout, t.Stderr = sink, sink
	err = t.Start()
	_ = sink.Close()
	if err != nil {
		return err
	}

	exited := make(chan error, 1)
	go func() {
		exited <- t.Wait()
		t.Close()
		_ = printed.SetReadDeadline(time.Now().Add(drainTimeout))
	}()
	_, err = io.Copy(output, printed)
	if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
		_ = t.Process.Kill()
		return err
	}
	return <-exited
}

// Release lets what the command has left running live on.
func (t *Tether) Release() {
	_, _ = t.ours.WriteString("\n") // The pipe is empty, and its other end is open here.
}

// Close kills what is left of the command's process group, unless that was released.
func (t *Tether) Close() {
	_ = t.ours.Close()
	_ = t.theirs.Close()
}
