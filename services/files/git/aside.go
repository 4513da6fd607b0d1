package git

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// An interrupted checkout is repeated in an empty worktree, since it may have cut a file
// short. What was there waits in a folder with this prefix, in case the user has worked on it.
const asidePrefix = ".homebase-interrupted-"

// setAside empties a worktree.
func setAside(worktree string) error {
	entries, err := os.ReadDir(worktree)
	if err != nil {
		return err
	}
	aside := ""
	for _, entry := range entries {
		if entry.Name() == ".git" || strings.HasPrefix(entry.Name(), asidePrefix) {
			continue
		}
		if aside == "" {
			aside, err = os.MkdirTemp(worktree, asidePrefix)
			if err != nil {
				return err
			}
		}
		if err := os.Rename(filepath.Join(worktree, entry.Name()), filepath.Join(aside, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// putBack returns to a filled worktree each file that Git cannot have written.
func putBack(worktree string) error {
	folders, err := fs.Glob(os.DirFS(worktree), asidePrefix+"*")
	if err != nil {
		return err
	}
	for _, name := range folders {
		aside := filepath.Join(worktree, name)
		err := filepath.WalkDir(aside, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			place := worktree + strings.TrimPrefix(path, aside)
			if entry.IsDir() {
				return os.MkdirAll(place, 0o777)
			}
			if isStartOf(path, place) {
				return nil
			}
			return os.Rename(path, place)
		})
		if err == nil {
			err = os.RemoveAll(aside)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isStartOf reports whether one regular file holds nothing but the start of another.
func isStartOf(path, other string) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	start, err := os.ReadFile(path)
	whole, otherErr := os.ReadFile(other)
	return errors.Join(err, otherErr) == nil && bytes.HasPrefix(whole, start)
}
