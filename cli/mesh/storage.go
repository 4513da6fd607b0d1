package mesh

import (
	"context"
	"errors"
	"os"
	"syscall"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/daemon/supervisor"
	"github.com/homebase/homebase/internal/fault"
)

// minWorkingBytes is about what it takes to start an agent and store a turn.
const minWorkingBytes = 1 << 20

// checkStorage needs no mesh, since a damaged database or a full disk keeps one from starting.
func checkStorage(ctx context.Context, e *cli.Env, services []supervisor.Service) error {
	if err := checkDisks(e); err != nil {
		return err
	}
	var problems []error
	for _, service := range services {
		if service.Check != nil {
			problems = append(problems, service.Check(ctx, e.Dir))
		}
	}
	if all := errors.Join(problems...); all != nil {
		return fault.Internal.Because(fault.From(all).Reason, "%v", all)
	}
	return nil
}

// checkDisks comes before all other checks, since on a full disk they fail for reasons
// that mislead. The agents keep their own files under the home folder.
func checkDisks(e *cli.Env) error {
	if free, known := freeBytes(e.Dir.Data("")); known {
		if err := checkRoom(e, free); err != nil {
			return err
		}
	}
	userHome, _ := os.UserHomeDir() // Without one there is no disk to find.
	if free, known := freeBytes(userHome); known && free < minWorkingBytes {
		return fault.Internal.Because(reason.DiskFull,
			"The disk that holds %s is full, with %s free, so the agents cannot save their work. Free some space there.", userHome, view.Size(free))
	}
	return nil
}

// checkRoom takes what is free on the data folder's disk.
func checkRoom(e *cli.Env, free int64) error {
	if free >= minWorkingBytes {
		return nil
	}
	return fault.Internal.Because(reason.DiskFull,
		"The data folder's disk is full, with %s free, so nothing can be stored. Free some space: %s deletes command output, and %s a session.",
		view.Size(free), e.Hint("prune"), e.Hint("delete"))
}

func freeBytes(folder string) (free int64, known bool) {
	var disk syscall.Statfs_t
	err := syscall.Statfs(folder, &disk)
	return int64(disk.Bavail * uint64(disk.Bsize)), err == nil && disk.Blocks > 0 // Some file systems give no size.
}
