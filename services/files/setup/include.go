package setup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/files/git"
)

// includeFile names, as .gitignore would, the ignored files that a new worktree needs.
const includeFile = ".worktreeinclude"

func hasIncludeFile(worktree string) bool {
	info, err := os.Stat(filepath.Join(worktree, includeFile))
	return err == nil && info.Mode().IsRegular()
}

func (j Job) copyIncluded(ctx context.Context, output io.Writer) error {
	paths, err := includedPaths(ctx, j.Source)
	if err != nil {
		return err
	}
	// No symbolic link that was checked out leads a copy out of a root.
	target, err := os.OpenRoot(j.Directory)
	if err != nil {
		return err
	}
	defer target.Close()
	count := 0
	for _, path := range paths {
		if err := ctx.Err(); err != nil {
			return err
		}
		copied, err := copyNew(j.Source, target, path)
		if err != nil {
			return fault.RunFailed.New("%s names %s, which could not be copied: %v.", includeFile, path, err)
		}
		if copied {
			count++
		}
	}
	_, err = fmt.Fprintf(output, "Ignored files copied for %s: %d\n", includeFile, count)
	return err
}

func includedPaths(ctx context.Context, worktree string) ([]string, error) {
	// Git would take UTF-16 for patterns that match nothing.
	if patterns, _ := os.ReadFile(filepath.Join(worktree, includeFile)); bytes.IndexByte(patterns, 0) >= 0 {
		return nil, fault.RunFailed.New("Git cannot read %s as text. Save it as UTF-8.", includeFile)
	}
	repository := git.Repository{Folder: worktree, Trusted: true}
	named, err := repository.Paths(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-from="+includeFile)
	if err != nil {
		return nil, err
	}
	return repository.Ignored(ctx, named)
}

// copyNew copies a file or a symbolic link, unless the checkout has one of that name.
func copyNew(source string, target *os.Root, path string) (copied bool, err error) {
	original := filepath.Join(source, path)
	info, err := os.Lstat(original)
	if err != nil || info.IsDir() { // Git names a folder only if it is a repository of its own.
		return false, err
	}
	if _, err := target.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	if err := target.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return false, err
	}
	if info.Mode().IsRegular() {
		return true, copyFile(original, target, path, info.Mode().Perm())
	}
	link, err := os.Readlink(original)
	if err != nil {
		return false, err
	}
	return true, target.Symlink(link, path)
}

func copyFile(original string, target *os.Root, path string, mode fs.FileMode) error {
	from, err := os.Open(original)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := target.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}
