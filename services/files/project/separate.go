package project

import (
	"context"
	"slices"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/files/git"
	"github.com/homebase/homebase/services/files/realpath"
)

// withMainWorktree corrects the survey of a linked worktree whose repository was made
// with --separate-git-dir. Git cannot tell its main worktree, but an added project can.
func (r *Registry) withMainWorktree(ctx context.Context, p *place) *place {
	if !p.mainUnknown {
		return p
	}
	projects, _ := r.projects(ctx) // The caller's own query will fail too.
	if slices.ContainsFunc(projects, func(project *pb.Project) bool { return project.GetDirectory() == p.main }) {
		return p // It is a project of its own already, and may have sessions.
	}
	for _, project := range projects {
		main := project.GetDirectory()
		if !r.isOpen(ctx, main) || realpath.Partial(git.LinkOf(main)) != p.main {
			continue
		}
		if whole, err := survey(ctx, main); err == nil && whole.main == main {
			p.main, p.worktrees = main, whole.worktrees
			p.current.AgentSettings = agentSettings(p.root, main)
			break
		}
	}
	return p
}
