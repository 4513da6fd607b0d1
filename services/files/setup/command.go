package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/files/git"
	"github.com/homebase/homebase/services/files/tether"
)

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
	command, group, err := tether.Command(ctx, cmp.Or(os.Getenv("SHELL"), "/bin/sh"), "-c", j.Command)
	if err != nil {
		return errors.Join(err, sink.Close())
	}
	defer group.Close()
	command.Dir, command.Stdout, command.Stderr = j.Directory, sink, sink
	command.Env = append(git.NeutralEnvironment(), "PWD="+j.Directory, "HOMEBASE_SOURCE_WORKTREE="+j.Source)
	err = command.Start()
	_ = sink.Close()
	if err != nil {
		return fault.RunFailed.New("The set-up command could not be started: %v.", err)
	}

	exited := make(chan error, 1)
	go func() {
		exited <- command.Wait()
		group.Close()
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
