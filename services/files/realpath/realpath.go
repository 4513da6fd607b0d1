// Package realpath gives each file one path, so that paths can be compared as text.
package realpath

import (
	"os"
	"path/filepath"
)

// Resolve returns an absolute path without symbolic links, and spelled as the disk
// spells it. On macOS, a name also opens in another letter case or Unicode form.
func Resolve(path string) (string, error) { return resolve(path, askSpelling) }

// Partial is Resolve for as much of a path as exists, as Git does it.
func Partial(path string) string {
	if resolved, err := Resolve(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Partial(parent), filepath.Base(path))
	}
	return path
}

// Folder is Resolve for a path that must lead to a folder.
func Folder(path string) (resolved string, ok bool) {
	resolved, _ = Resolve(path)
	info, err := os.Stat(resolved)
	return resolved, err == nil && info.IsDir()
}

// Relative returns "" for the root itself, and false for a path outside it.
func Relative(root, path string) (relative string, inside bool) {
	relative, err := filepath.Rel(root, path)
	if err != nil || !filepath.IsLocal(relative) {
		return "", false
	}
	if relative == "." {
		return "", true
	}
	return relative, true
}

// A speller returns the disk's spelling of a path that has no links, if it can tell.
type speller func(path string) (spelled string, ok bool)

func resolve(path string, ask speller) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	return respell(resolved, ask), nil
}

// respell keeps the names that the disk will not spell, and corrects those above them.
func respell(path string, ask speller) string {
	if spelled, ok := ask(path); ok {
		return spelled
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(respell(parent, ask), filepath.Base(path))
	}
	return path
}
