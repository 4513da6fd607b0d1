package setup

import (
	"context"
	"io"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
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
