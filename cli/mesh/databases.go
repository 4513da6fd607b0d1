package mesh

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/homebase/homebase/internal/fault"
)

// checkStorage needs no mesh, since a damaged database or a full disk keeps one from starting.
func (a *App) checkStorage(command *cobra.Command, _ []string) error {
	if a.Remote != "" {
		return nil
	}
	if err := a.checkDisks(); err != nil {
		return err
	}
	var problems []error
	for _, service := range a.Services {
		if service.Check != nil {
			problems = append(problems, service.Check(command.Context(), a.Dir))
		}
	}
	if all := errors.Join(problems...); all != nil {
		return fault.Internal.Because(fault.From(all).Reason, "%v", all)
	}
	return nil
}
