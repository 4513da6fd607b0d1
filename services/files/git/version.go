package git

import (
	"context"
	"sync/atomic"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/gitversion"
)

// versionAccepted is never set for a Git that was refused, so an upgrade needs no restart.
var versionAccepted atomic.Bool

func checkVersion(ctx context.Context) error {
	if versionAccepted.Load() {
		return nil
	}
	if problem := gitversion.Inspect(ctx).GetProblem(); problem != "" {
		return fault.Rejected.Because(reason.GitFailed, "%s", problem)
	}
	versionAccepted.Store(true)
	return nil
}
