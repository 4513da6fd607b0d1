package cli

import (
	"context"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
)

// touchProjects has a mesh that has just started open every project. If macOS is to ask
// about a folder, it then does so while the user is at the computer.
func (a *app) touchProjects(ctx context.Context, c *client) {
	listed, _ := c.ListProjects(ctx, new(pb.ListProjectsRequest)) // The mesh has started all the same.
	for _, project := range listed.GetProjects() {
		if project.GetProblem() != "" && !project.GetMissing() {
			a.progress().Line(view.Yellow, "%s: %s", view.OneLine(project.GetDirectory()), view.Prose(project.GetProblem()))
		}
	}
}

func (a *app) printGit(git *pb.GitProgram) {
	if git.GetProblem() != "" {
		a.out.Line(view.Red, "✗ git: %s", view.Prose(git.GetProblem()))
		return
	}
	a.out.Line(view.Green, "✓ git %s is at %s", view.OneLine(git.GetVersion()), view.OneLine(git.GetProgram()))
}
