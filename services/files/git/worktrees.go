package git

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/homebase/homebase/services/files/realpath"
)

// IsWorktree looks at a folder without Git, which a plain folder does not need.
func IsWorktree(folder string) bool {
	link, linkErr := os.Stat(filepath.Join(folder, ".git"))
	return has(folder, ".git/HEAD") || linkErr == nil && link.Mode().IsRegular() && link.Size() > 0
}

// IsRepository reports whether a folder is a worktree or a bare repository.
func IsRepository(folder string) bool {
	return IsWorktree(folder) || filepath.Base(folder) != ".git" && has(folder, "HEAD") && has(folder, "objects") && has(folder, "refs")
}

func has(folder, name string) bool {
	_, err := os.Stat(filepath.Join(folder, name))
	return err == nil
}

// A Worktree is one that Git knows of. Its folder may be gone.
type Worktree struct {
	// Directory has its symbolic links resolved.
	Directory, Branch string
	Bare, Locked      bool
}

// Usable reports whether there is a checkout to work in.
func (w Worktree) Usable() bool {
	return !w.Bare && IsWorktree(w.Directory) && utf8.ValidString(w.Directory)
}

// Worktrees returns the main worktree or the bare repository, then the linked ones.
func (r Repository) Worktrees(ctx context.Context) (worktrees []Worktree, err error) {
	listing, err := r.output(ctx, "worktree", "list", "--porcelain")
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(listing, "worktree ") {
		return nil, r.failure("it listed no worktree")
	}
	for entry := range strings.SplitSeq(strings.TrimSpace(listing), "\n\n") {
		worktrees = append(worktrees, parseWorktree(entry))
	}
	// For a submodule, Git names its own folder instead of the worktree.
	if main := &worktrees[0]; !main.Bare && !IsWorktree(main.Directory) {
		main.Directory = cmp.Or(r.worktreeOf(ctx, main.Directory), main.Directory)
	}
	return worktrees, nil
}

func parseWorktree(entry string) (worktree Worktree) {
	for line := range strings.SplitSeq(entry, "\n") {
		switch name, value, _ := strings.Cut(line, " "); name {
		case "worktree":
			worktree.Directory = realpath.Partial(value)
		case "branch":
			worktree.Branch = validUTF8(strings.TrimPrefix(value, branchPrefix))
		case "bare":
			worktree.Bare = true
		case "locked":
			worktree.Locked = true
		}
	}
	return worktree
}

// worktreeOf returns the main worktree of a Git folder that lies elsewhere, or "".
// A repository can claim any folder, so the folder must point back.
func (r Repository) worktreeOf(ctx context.Context, gitDir string) string {
	claimed, _ := r.line(ctx, "config", "--file", filepath.Join(gitDir, "config"), "core.worktree")
	if !filepath.IsAbs(claimed) {
		claimed = filepath.Join(gitDir, claimed)
	}
	for _, folder := range []string{realpath.Partial(claimed), r.Folder} {
		if !IsWorktree(folder) {
			continue
		}
		own, err := Repository{Folder: folder}.line(ctx, "rev-parse", "--absolute-git-dir")
		if err == nil && own == gitDir {
			return folder
		}
	}
	return ""
}
