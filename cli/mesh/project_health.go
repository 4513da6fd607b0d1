package mesh

import (
	"context"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
)

// touchProjects has a mesh that has just started open every project. If macOS is to ask
// about a folder, it then does so while the user is at the computer.
func (a *App) touchProjects(ctx context.Context, c *client.Client) {
	listed, _ := c.ListProjects(ctx, new(pb.ListProjectsRequest)) // The mesh has started all the same.
	for _, project := range listed.GetProjects() {
		if project.GetProblem() != "" && !project.GetMissing() {
			a.Progress().Line(view.Yellow, "%s: %s", view.OneLine(project.GetDirectory()), view.Prose(project.GetProblem()))
		}
	}
}

func (a *App) printGit(git *pb.GitProgram) {
	if git.GetProblem() != "" {
		a.Out.Line(view.Red, "✗ git: %s", view.Prose(git.GetProblem()))
		return
	}
	a.Out.Line(view.Green, "✓ git %s is at %s", view.OneLine(git.GetVersion()), view.OneLine(git.GetProgram()))
}

func (a *App) printLink(link *pb.Link) {
	switch link.GetState() {
	case pb.LinkState_LINK_STATE_UP:
		a.Out.Line(view.Green, "✓ Remote access is up, through %s", view.OneLine(link.GetRelayUrl()))
	case pb.LinkState_LINK_STATE_DOWN:
		a.Out.Line(view.Yellow, "✗ Remote access is down, and Homebase keeps trying. %s", view.OneLine(link.GetProblem()))
	case pb.LinkState_LINK_STATE_OFF:
		a.Out.Line(view.Dim, "Remote access is off. %s says how to turn it on.", a.Hint("pair"))
	default:
		a.Out.Line(view.Yellow, "✗ The gateway does not say whether remote access is up. %s", view.OneLine(link.GetProblem()))
	}
}
