package project

import (
	"context"
	"os"
	"path/filepath"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/files/git"
	"github.com/homebase/homebase/services/files/realpath"
)

// A place is a folder and the project around it.
type place struct {
	folder    string // as realpath gives it
	root      string // the worktree or bare repository that contains folder
	main      string
	worktrees []*pb.Worktree
	current   *pb.Worktree // nil in a bare repository
	// mainUnknown is set if main is a Git folder whose worktree Git could not name.
	mainUnknown bool
}

func survey(ctx context.Context, directory string) (*place, error) {
	folder, err := realpath.Resolve(directory)
	if info, statErr := os.Stat(folder); err != nil || statErr != nil || !info.IsDir() {
		return nil, fault.NotFound.Because(reason.DirectoryNotFound, "There is no readable folder at %s.", directory)
	}
	p := alone(folder)
	for _, candidate := range withAncestors(folder) {
		if git.IsRepository(candidate) {
			if err := p.readRepository(ctx, candidate); err != nil {
				return nil, err
			}
			break
		}
	}
	p.findAgentSettings()
	return p, nil
}

// alone returns a folder as the only worktree of its own project.
func alone(folder string) *place {
	only := &pb.Worktree{Directory: folder}
	return &place{folder: folder, root: folder, main: folder, worktrees: []*pb.Worktree{only}, current: only}
}

func (p *place) findAgentSettings() {
	for _, worktree := range p.worktrees {
		worktree.AgentSettings = agentSettings(worktree.GetDirectory(), p.main)
	}
}

func (p *place) readRepository(ctx context.Context, root string) error {
	listed, err := git.Repository{Folder: root}.Worktrees(ctx)
	if err != nil {
		return err
	}
	p.root, p.main, p.worktrees, p.current = root, listed[0].Directory, nil, nil
	for _, entry := range listed {
		if !entry.Usable() {
			continue
		}
		worktree := &pb.Worktree{Directory: entry.Directory, Branch: entry.Branch}
		p.worktrees = append(p.worktrees, worktree)
		if entry.Directory == root {
			p.current = worktree
		}
	}
	p.mainUnknown = p.current != nil && !listed[0].Bare && !git.IsWorktree(p.main)
	// Some keep a bare repository in a subfolder, with a .git file beside it.
	inBare := listed[0].Bare && (p.main == root || filepath.Dir(p.main) == root)
	// Any folder can hold a .git file that points at a trusted repository.
	if p.current == nil && !inBare {
		return fault.Rejected.Because(reason.GitFailed,
			"The repository %s does not list %s as a worktree. If it was moved, run `git worktree repair` in it.", p.main, root)
	}
	return nil
}

func withAncestors(folder string) []string {
	if parent := filepath.Dir(folder); parent != folder {
		return append([]string{folder}, withAncestors(parent)...)
	}
	return []string{folder}
}
