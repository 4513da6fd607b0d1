package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/durable"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/files/realpath"
)

// A repository and a linked worktree name each other. The worktree's .git file names a
// record, which is a folder in the repository, and the record's gitdir file names that
// .git file. Either path may be relative.

const (
	linkPrefix   = "gitdir: "
	maxLinkBytes = 8 << 10
)

// LinkOf returns the folder that a worktree's .git file names, or "".
func LinkOf(worktree string) string { return readLink(filepath.Join(worktree, ".git"), linkPrefix) }

// recordedWorktree returns the worktree that a record names, or "".
func recordedWorktree(record string) string {
	link := readLink(filepath.Join(record, "gitdir"), "")
	if link == "" {
		return ""
	}
	return filepath.Dir(link)
}

func readLink(file, prefix string) string {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxLinkBytes {
		return ""
	}
	content, _ := os.ReadFile(file)
	link, ok := strings.CutPrefix(strings.TrimRight(string(content), "\r\n"), prefix)
	switch {
	case !ok || link == "":
		return ""
	case filepath.IsAbs(link):
		return filepath.Clean(link)
	default:
		return filepath.Join(filepath.Dir(file), link)
	}
}

func (r Repository) records(ctx context.Context) (records []string, err error) {
	common, err := r.line(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return nil, err
	}
	folder := filepath.Join(realpath.Partial(common), "worktrees")
	entries, _ := os.ReadDir(folder) // A repository without linked worktrees has none.
	for _, entry := range entries {
		if entry.IsDir() {
			records = append(records, filepath.Join(folder, entry.Name()))
		}
	}
	return records, nil
}

// LinkedAt returns when Git recorded a linked worktree's place, or the zero time.
func (r Repository) LinkedAt(ctx context.Context, directory string) time.Time {
	records, _ := r.records(ctx)
	for _, record := range records {
		info, err := os.Stat(filepath.Join(record, "gitdir"))
		if err == nil && realpath.Partial(recordedWorktree(record)) == directory {
			return info.ModTime()
		}
	}
	return time.Time{}
}

// Relink joins a repository that has moved to its linked worktrees again. It looks for
// each in the places that guess returns for the recorded one, and returns where it
// found them, by the recorded place.
//
// `git worktree repair` would also write into a recorded folder that has since become
// something else, and a repository can record any folder.
func (r Repository) Relink(ctx context.Context, guess func(recorded string) []string) (map[string]string, error) {
	records, err := r.records(ctx)
	found := map[string]string{}
	for _, record := range records {
		recorded := recordedWorktree(record)
		if recorded == "" {
			continue
		}
		for _, worktree := range guess(recorded) {
			if !belongsTo(worktree, record) {
				continue
			}
			found[recorded] = realpath.Partial(worktree)
			if err := join(found[recorded], record); err != nil {
				return nil, fault.Rejected.Because(reason.GitFailed, "The worktree %s could not be linked to %s: %v.", validUTF8(worktree), r.Folder, err)
			}
			break
		}
	}
	return found, err
}

// belongsTo reports whether a worktree names a record, or one of that name that is gone.
func belongsTo(worktree, record string) bool {
	link := LinkOf(worktree)
	if link == "" {
		return false
	}
	_, err := os.Stat(link)
	return realpath.Partial(link) == record || errors.Is(err, fs.ErrNotExist) && strings.HasSuffix(link, "/worktrees/"+filepath.Base(record))
}

// join writes only the links that are wrong.
func join(worktree, record string) error {
	link := filepath.Join(worktree, ".git")
	if LinkOf(worktree) != record {
		if err := replaceFile(link, linkPrefix+record+"\n"); err != nil {
			return err
		}
	}
	if recordedWorktree(record) == worktree {
		return nil
	}
	return replaceFile(filepath.Join(record, "gitdir"), link+"\n")
}

// replaceFile keeps the mode, since a container may read the file as another user.
func replaceFile(path, content string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if err := durable.Replace(path, []byte(content)); err != nil {
		return err
	}
	return os.Chmod(path, info.Mode().Perm())
}
