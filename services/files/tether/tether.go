// Package tether runs commands that end with this process, even if that is killed.
package tether

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// script runs its arguments, and kills their process group if standard input ends
// without a line. The kernel ends it when the process at the other end dies.
const script = `exec 3<&0 </dev/null
{ read -r _ <&3 || kill -s KILL 0; } >/dev/null 2>&1 &
exec "$@" 3<&-`

// A Tether joins a command's process group to this process.
type Tether struct{ theirs, ours *os.File }

// Command prepares a program that has no input and no terminal, so that a prompt for
// a password fails instead of waiting for ever. Call Close.
func Command(ctx context.Context, program string, args ...string) (*exec.Cmd, *Tether, error) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, nil, fmt.Errorf("prepare to run %s: %w", program, err)
	}
	command := exec.CommandContext(ctx, "/bin/sh", append([]string{"-c", script, "sh", program}, args...)...)
	command.Stdin = theirs
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return command, &Tether{theirs, ours}, nil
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
