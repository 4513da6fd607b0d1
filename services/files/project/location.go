package project

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/files/git"
	"github.com/homebase/homebase/services/files/realpath"
)

// A location is a folder and the project around it.
type location struct {
	folder    string // as realpath gives it
	root      string // the worktree or bare repository that contains folder
	main      string
	worktrees []*pb.Worktree
	current   *pb.Worktree   // nil in a bare repository
	listed    []git.Worktree // all that Git knows of, with those that are gone
	// mainUnknown is set if main is a Git folder whose worktree Git could not name.
	mainUnknown bool
}

// WorktreesFolder returns the folder that holds a project's new worktrees by default.
func WorktreesFolder(main string) string { return strings.TrimSuffix(main, ".git") + ".worktrees" }

// isNear reports whether a path is in a project's main folder or in its folder of worktrees.
func isNear(path, main string) bool {
	above := withAncestors(path)
	return slices.Contains(above, main) || slices.Contains(above, WorktreesFolder(main))
}

func inspect(ctx context.Context, directory string) (*location, error) {
	folder, ok := realpath.Folder(directory)
	if !ok {
		return nil, fault.NotFound.Because(reason.DirectoryNotFound, "There is no readable folder at %s.", directory)
	}
	l := standalone(folder)
	for _, candidate := range withAncestors(folder) {
		if git.IsRepository(candidate) {
			if err := l.readRepository(ctx, candidate); err != nil {
				return nil, err
			}
			break
		}
	}
	l.findAgentSettings()
	return l, nil
}

// standalone returns a folder as the only worktree of its own project.
func standalone(folder string) *location {
	only := &pb.Worktree{Directory: folder}
	return &location{folder: folder, root: folder, main: folder, worktrees: []*pb.Worktree{only}, current: only}
}

func (l *location) findAgentSettings() {
	for _, worktree := range l.worktrees {
		worktree.AgentSettings = agentSettings(worktree.GetDirectory(), l.main)
	}
}

func (l *location) readRepository(ctx context.Context, root string) error {
	listed, err := git.Repository{Folder: root}.Worktrees(ctx)
	if err != nil {
		return err
	}
	*l = location{folder: l.folder, root: root, main: listed[0].Directory, listed: listed}
	for _, entry := range listed {
		if !entry.Usable() {
			continue
		}
		worktree := &pb.Worktree{Directory: entry.Directory, Branch: entry.Branch}
		l.worktrees = append(l.worktrees, worktree)
		if entry.Directory == root {
			l.current = worktree
		}
	}
	l.mainUnknown = l.current != nil && !listed[0].Bare && !git.IsWorktree(l.main)
	// Some keep a bare repository in a subfolder, with a .git file beside it.
	inBare := listed[0].Bare && (l.main == root || filepath.Dir(l.main) == root)
	// Any folder can hold a .git file that points at a trusted repository.
	if l.current == nil && !inBare {
		return fault.Rejected.Because(reason.GitFailed,
			"The repository %s does not list %s as a worktree. If it was moved, run `git worktree repair` in it.", l.main, root)
	}
	return nil
}

func withAncestors(folder string) []string {
	if parent := filepath.Dir(folder); parent != folder {
		return append([]string{folder}, withAncestors(parent)...)
	}
	return []string{folder}
}

// withMainWorktree corrects the location of a linked worktree whose repository was made
// with --separate-git-dir. Git cannot tell its main worktree, but an added project can.
func (r *Registry) withMainWorktree(ctx context.Context, l *location) *location {
	if !l.mainUnknown {
		return l
	}
	projects, _ := r.projects(ctx) // The caller's own query will fail too.
	if slices.ContainsFunc(projects, func(project *pb.Project) bool { return project.GetDirectory() == l.main }) {
		return l // It is a project of its own already, and may have sessions.
	}
	for _, project := range projects {
		main := project.GetDirectory()
		if !r.canOpen(ctx, main) || realpath.Partial(git.LinkOf(main)) != l.main {
			continue
		}
		whole, err := inspect(ctx, main)
		if err == nil && whole.main == main {
			l.main, l.worktrees = main, whole.worktrees
			l.current.AgentSettings = agentSettings(l.root, main)
			break
		}
	}
	return l
}
