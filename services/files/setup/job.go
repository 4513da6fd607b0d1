package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/proc"
	"github.com/homebase/homebase/services/files/git"
)

// A Job is what a new worktree needs.
type Job struct {
	// ID comes from Reserve.
	ID string
	// Directory is the new worktree, and Source the one that it is made from.
	Directory, Source string
	Command           string
	Trusted           bool
}

func (j Job) run(ctx context.Context, output io.Writer) (state pb.SetupState, message string) {
	includes := hasIncludeFile(j.Source)
	if !j.Trusted && (includes || j.Command != "") {
		return skipped, "The project is not trusted, so nothing was copied and no set-up command ran."
	}
	var err error
	if includes {
		err = j.copyIncluded(ctx, output)
	}
	if err == nil && j.Command != "" {
		err = j.runCommand(ctx, output)
	}
	switch {
	case err == nil:
		return succeeded, ""
	case ctx.Err() != nil:
		return stopped, context.Cause(ctx).Error()
	default:
		return failed, strings.ToValidUTF8(err.Error(), "\uFFFD")
	}
}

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
	err = command.Stream(output)
	switch {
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
