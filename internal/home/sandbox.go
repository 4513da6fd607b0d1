package home

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"github.com/homebase/homebase/agentbridge/registry"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
)

// sandboxError returns nil unless an error is an agent's sandbox refusing access.
func (d Dir) sandboxError(err error) error {
	refused := errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
	variables := registry.Collect(func(a *registry.Agent) []string { return a.SandboxVariables })
	inAgent := slices.ContainsFunc(variables, func(name string) bool { return os.Getenv(name) != "" })
	if !refused || !inAgent {
		return nil
	}
	return fault.Forbidden.Because(reason.Sandboxed,
		"This command runs in an agent's sandbox, which keeps it out of Homebase's data folder, %s. Run it in a terminal of your own.", d)
}
