package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Paths runs a command that prints paths, each ended by a NUL.
func (r Repository) Paths(ctx context.Context, args ...string) ([]string, error) {
	output, err := r.output(ctx, args...)
	return splitPaths(output), err
}

// Ignored returns, sorted, those of some untracked paths that an ignore rule names.
func (r Repository) Ignored(ctx context.Context, paths []string) (ignored []string, err error) {
	if len(paths) == 0 {
		return nil, nil
	}
	// With "./", no name is taken for a pattern's magic. Git prints it back.
	input := strings.NewReader("./" + strings.Join(paths, "\x00./"))
	var output strings.Builder
	err = r.stream(ctx, input, []string{"check-ignore", "-z", "--stdin", "--no-index"}, copyTo(&output))
	for _, path := range splitPaths(output.String()) {
		ignored = append(ignored, strings.TrimPrefix(path, "./"))
	}
	slices.Sort(ignored)
	return ignored, err
}

func splitPaths(output string) []string {
	paths := strings.Split(output, "\x00")
	return paths[:len(paths)-1]
}

// MakeEmpty makes the least that Git takes for a repository, for use as a GitDir.
func MakeEmpty(folder string) error {
	head := filepath.Join(folder, "HEAD")
	if info, err := os.Stat(head); err == nil && info.Size() > 0 {
		return nil
	}
	return errors.Join(
		os.MkdirAll(filepath.Join(folder, "objects"), 0o700),
		os.MkdirAll(filepath.Join(folder, "refs"), 0o700),
		os.WriteFile(head, []byte("ref: refs/heads/main\n"), 0o600),
	)
}
