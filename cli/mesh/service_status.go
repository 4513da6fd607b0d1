package mesh

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli/service"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
)

// A serviceState is what `service status` and `doctor` say of the service.
type serviceState struct {
	Installed      bool   `json:"installed"`
	File           string `json:"file"`
	Running        bool   `json:"running"`
	SurvivesLogout bool   `json:"survivesLogout"`
	// Advice says what mends a service that ends at logout.
	Advice string `json:"advice"`
}

func (a *App) inspectService(ctx context.Context, mesh *pb.GetStatusResponse) serviceState {
	unit := service.Of(a.Dir)
	state := serviceState{Installed: unit.Installed(), File: unit.Path(), Running: mesh.GetManaged()}
	if !state.Installed {
		return state
	}
	if err := unit.CheckLogout(ctx); err != nil {
		state.Advice = err.Error()
	}
	state.SurvivesLogout = state.Advice == ""
	return state
}

func (a *App) serviceStatus(command *cobra.Command, _ []string) (err error) {
	mesh, _ := a.describeMesh(command.Context())
	state := a.inspectService(command.Context(), mesh)
	if a.JSON {
		err = a.Out.Encode(view.Fields{"service": state, "mesh": mesh})
	} else if a.printService(state, mesh); mesh != nil {
		a.printMeshProblems(mesh)
	}
	if !state.Running {
		return errors.Join(err, fault.Unavailable.Because(reason.NotRunning, "The service is not running."))
	}
	return err
}

func (a *App) printService(state serviceState, mesh *pb.GetStatusResponse) {
	file := view.OneLine(state.File)
	switch {
	case !state.Installed:
		a.Out.Line(view.Dim, "No service is installed. %s keeps Homebase running.", a.Hint("service install"))
		return
	case state.Running:
		a.Out.Line(view.Green, "✓ The service runs Homebase at %s, as %s defines it", mesh.GetUrl(), file)
	case mesh != nil:
		a.Out.Line(view.Yellow, "✗ Homebase runs outside the service that %s defines. %s moves it there.", file, a.Hint("restart"))
	default:
		a.Out.Line(view.Yellow, "✗ The service that %s defines has stopped. %s starts it.", file, a.Hint("up --detach"))
	}
	if state.SurvivesLogout {
		a.Out.Line(view.Green, "✓ It starts at boot, and survives a logout")
	} else {
		a.Out.Line(view.Yellow, "✗ %s", state.Advice)
	}
}
