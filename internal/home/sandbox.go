package home

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
)

// sandboxVariables are set by Codex and by Claude Code for a command that may be in
// their sandbox.
var sandboxVariables = []string{"CODEX_THREAD_ID", "CODEX_SANDBOX", "SANDBOX_RUNTIME"}

// sandboxError returns nil unless an error is an agent's sandbox refusing access.
func (d Dir) sandboxError(err error) error {
	refused := errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
	inAgent := slices.ContainsFunc(sandboxVariables, func(name string) bool { return os.Getenv(name) != "" })
	if !refused || !inAgent {
		return nil
	}
	return fault.Forbidden.Because(reason.Sandboxed,
		"This command runs in an agent's sandbox, which keeps it out of Homebase's data folder, %s. Run it in a terminal of your own.", d)
}
