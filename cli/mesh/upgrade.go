package mesh

import (
	"context"
	"fmt"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/supervisor"
	"github.com/homebase/homebase/cli/version"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/rpc"
)

// noticeTimeout keeps a supervisor that is frozen from holding up a command.
const noticeTimeout = time.Second

// describeMesh returns the local mesh's status without its services. It waits for one
// that is starting, but not for one that has gone.
func (a *App) describeMesh(ctx context.Context) (*pb.GetStatusResponse, error) {
	conn, err := rpc.DialProcess(a.Dir, supervisor.Name)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	return pb.NewMeshServiceClient(conn).GetStatus(ctx, &pb.GetStatusRequest{Brief: true})
}

// Notice implements [cli.Mesh].
func (a *App) Notice(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, noticeTimeout)
	defer cancel()
	status, err := a.describeMesh(ctx)
	if err != nil {
		return ""
	}
	return a.outdated(status)
}

// outdated says how the local mesh differs from this build, if it does.
func (a *App) outdated(status *pb.GetStatusResponse) string {
	if a.Remote != "" {
		return ""
	}
	running := "an older version"
	switch id := version.BuildID(); {
	case id == "" || id == status.GetBuildId():
		return ""
	case status.GetVersion() == version.Name():
		running = "an older or different build"
	case status.GetVersion() != "":
		running = "an older or different version, " + status.GetVersion()
	}
	return fmt.Sprintf("The mesh is running %s. %s switches to %s once the running turns have ended.", running, a.Hint("restart"), version.Name())
}

// printMeshProblems is for the commands that report on the mesh.
func (a *App) printMeshProblems(status *pb.GetStatusResponse) {
	if outdated := a.outdated(status); outdated != "" {
		a.Out.Line(view.Yellow, "✗ %s", outdated)
	}
	if problem := status.GetEnvironmentProblem(); problem != "" {
		a.Out.Line(view.Yellow, "✗ The agents lack some of your environment: %s. Mend that, then run %s.", view.OneLine(problem), a.Hint("restart"))
	}
}
