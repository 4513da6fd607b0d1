// Package realpath gives each file one path, so that paths can be compared as text.
package realpath

import (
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
