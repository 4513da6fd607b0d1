package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/files/git"
)

// tethered runs the line $1 in the shell $0, and kills its process group once standard
// input closes. That happens when the line ends or this process does, even by kill -9.
const tethered = `exec 3<&0 </dev/null
{ read -r _ <&3; kill -s KILL 0; } &
exec "$0" -c "$1" 3<&-`

// drainTimeout bounds the wait for a daemon that has left the group and kept the
// output open.
const drainTimeout = 3 * time.Second

func (j Job) runCommand(ctx context.Context, output io.Writer) error {
	if _, err := fmt.Fprintf(output, "$ %s\n", j.Command); err != nil {
		return err
	}
	printed, sink, err := os.Pipe()
	if err != nil {
		return err
	}
	defer printed.Close()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	command := exec.CommandContext(ctx, "/bin/sh", "-c", tethered, cmp.Or(os.Getenv("SHELL"), "/bin/sh"), j.Command)
	command.Dir, command.Stdout, command.Stderr = j.Directory, sink, sink
	command.Env = append(git.NeutralEnvironment(), "PWD="+j.Directory, "HOMEBASE_SOURCE_WORKTREE="+j.Source)
	// With no terminal, a prompt for a password fails instead of waiting for ever.
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if _, err = command.StdinPipe(); err == nil {
		err = command.Start()
	}
	_ = sink.Close()
	if err != nil {
		return fault.RunFailed.New("The set-up command could not be started: %v.", err)
	}

	exited := make(chan error, 1)
	go func() {
		exited <- command.Wait()
		_ = printed.SetReadDeadline(time.Now().Add(drainTimeout))
	}()
	if _, err := io.Copy(output, printed); err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
		return fault.RunFailed.New("The set-up command's output could not be kept, so it was ended. %v", err)
	}
	if err := <-exited; err != nil {
		return fault.RunFailed.New("The set-up command failed (%v).", err)
	}
	return nil
}
