package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/proc"
	"github.com/homebase/homebase/services/files/git"
)

func (j Job) runCommand(ctx context.Context, output io.Writer) error {
	if _, err := fmt.Fprintf(output, "$ %s\n", j.Command); err != nil {
		return err
	}
	command, err := proc.NewTether(ctx, cmp.Or(os.Getenv("SHELL"), "/bin/sh"), "-c", j.Command)
	if err != nil {
		return err
	}
	defer command.Close()
	command.Dir = j.Directory
	command.Env = append(git.NeutralEnvironment(), "PWD="+j.Directory, "HOMEBASE_SOURCE_WORKTREE="+j.Source)
	switch err := command.Stream(output); {
	case err == nil:
		return nil
	case command.Process == nil:
		return fault.RunFailed.New("The set-up command could not be started: %v.", err)
	case errors.As(err, new(*exec.ExitError)):
		return fault.RunFailed.New("The set-up command failed (%v).", err)
	default:
		return fault.RunFailed.New("The set-up command's output could not be kept, so it was ended. %v", err)
	}
}
