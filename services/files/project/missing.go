package project

import (
	"context"
	"fmt"

	"github.com/kballard/go-shellquote"

	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/files/git"
	"github.com/homebase/homebase/services/files/realpath"
)

// isMissing also holds for a folder that has moved and left a link behind.
func isMissing(directory string) bool {
	return isAbsent(directory) || realpath.Partial(directory) != directory
}

func missingAdvice(directory string) string {
	return fmt.Sprintf("The project's folder %s is missing. If it has moved, run `homebase project move %s NEW`.", directory, shellquote.Join(directory))
}

// notAdded explains why a worktree has no project. A session may still lead to one that was removed.
func (r *Registry) notAdded(ctx context.Context, worktree, main string) error {
	if _, err := scanProject(r.db.QueryRow(ctx, selectProjectAt, main)); err == nil {
		return notAWorktree("The project %s was removed. To bring it back, add its folder again, as `homebase project --project %s` does.", main, shellquote.Join(main))
	}
	return notAWorktree("%s is not a worktree of an added project. Add it with project.add first.", worktree)
}

// withMoveAdvice adds to an error about a folder, if the folder's project is missing.
func (r *Registry) withMoveAdvice(ctx context.Context, directory string, err error) error {
	link := git.LinkOf(directory)
	projects, _ := r.projects(ctx) // The error stands without advice.
	for _, project := range projects {
		main := project.GetDirectory()
		related := isNear(directory, main) || isNear(link, main)
		if !related || !isMissing(main) {
			continue
		}
		if main == directory {
			failure := fault.From(err)
			return failure.Kind.Because(failure.Reason, "%s", missingAdvice(main))
		}
		return fault.WithAdvice(err, missingAdvice(main))
	}
	return err
}
