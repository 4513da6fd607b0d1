package finder

import (
	"context"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/homebase/homebase/services/files/git"
)

const (
	ignoreFile = ".gitignore"
	// clockTick is how close two changes can be and get the same timestamp.
	clockTick = 20 * time.Millisecond
)

// An index lists the files that Git does not ignore. It never changes. Checking it
// costs a stat for each folder, since adding, removing or renaming a file changes
// its folder's time.
type index struct {
	folders []*folder
	// forced are tracked in spite of lying in an ignored folder.
	forced []entry
}

// A folder is what was in one when it was read.
type folder struct {
	path            string // relative to the worktree
	modified, rules time.Time
	// racy is set if it changed so shortly before that a later change may not show.
	racy              bool
	files, subfolders []string // paths, sorted, ignored ones too
	entries           []entry
}

func (x *index) entries() iter.Seq[[]entry] {
	return func(yield func([]entry) bool) {
		for _, f := range x.folders {
			if !yield(f.entries) {
				return
			}
		}
		yield(x.forced)
	}
}

// modifiedAt is zero for what is not there.
func modifiedAt(elements ...string) time.Time {
	info, err := os.Lstat(filepath.Join(elements...))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func readFolder(root, name string) *folder {
	f := &folder{path: name, modified: modifiedAt(root, name)}
	children, _ := os.ReadDir(filepath.Join(root, name)) // What cannot be read cannot be found.
	for _, child := range children {
		switch childPath := path.Join(name, child.Name()); {
		case child.Name() == ".git" || !utf8.ValidString(childPath):
		case child.IsDir():
			f.subfolders = append(f.subfolders, childPath)
		default:
			f.files = append(f.files, childPath)
			if child.Name() == ignoreFile {
				f.rules = modifiedAt(root, childPath)
			}
		}
	}
	f.racy = time.Since(f.modified).Abs() < clockTick
	return f
}

func list(ctx context.Context, repository git.Repository) (*index, error) {
	ignored, err := ignoredFolders(ctx, repository)
	if err != nil {
		return nil, err
	}
	x := &index{folders: []*folder{readFolder(repository.Folder, ".")}}
	for i := 0; i < len(x.folders) && ctx.Err() == nil; i++ {
		for _, name := range x.folders[i].subfolders {
			// A repository inside this one is not this one's to list.
			if !contains(ignored, name) && modifiedAt(repository.Folder, name, ".git").IsZero() {
				x.folders = append(x.folders, readFolder(repository.Folder, name))
			}
		}
	}
	// After the folders, so that a change in between shows in their times.
	wanted, err := repository.Paths(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate")
	if err != nil {
		return nil, err
	}

	byPath := make(map[string]*folder, len(x.folders))
	for _, f := range x.folders {
		byPath[f.path] = f
	}
	for _, file := range wanted {
		if f := byPath[path.Dir(file)]; f == nil {
			if info, err := os.Lstat(filepath.Join(repository.Folder, file)); err == nil && !info.IsDir() && utf8.ValidString(file) {
				x.forced = append(x.forced, newEntry(file))
			}
		} else if i, there := slices.BinarySearch(f.files, file); there { // Git also lists what has been deleted.
			f.entries = append(f.entries, newEntry(f.files[i]))
		}
	}
	return x, nil
}

func ignoredFolders(ctx context.Context, repository git.Repository) ([]string, error) {
	// These include folders that merely hold nothing but ignored files so far.
	listed, err := repository.Paths(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return nil, err
	}
	var candidates []string
	for _, name := range listed {
		if name, isFolder := strings.CutSuffix(name, "/"); isFolder {
			candidates = append(candidates, name)
		}
	}
	return repository.Ignored(ctx, candidates)
}

// refreshed returns an index that is up to date, or nil if more has changed than
// which files some folders hold.
func (x *index) refreshed(ctx context.Context, repository git.Repository) (*index, error) {
	if x == nil {
		return nil, nil
	}
	root, reread := repository.Folder, map[int]*folder{}
	var added []string
	for i, old := range x.folders {
		if !old.racy && modifiedAt(root, old.path).Equal(old.modified) && (old.rules.IsZero() || modifiedAt(root, old.path, ignoreFile).Equal(old.rules)) {
			continue
		}
		now := readFolder(root, old.path)
		if !now.rules.Equal(old.rules) || !slices.Equal(now.subfolders, old.subfolders) {
			return nil, nil
		}
		reread[i] = now
		added = append(added, slices.DeleteFunc(slices.Clone(now.files), func(file string) bool { return contains(old.files, file) })...)
	}
	ignored, err := repository.Ignored(ctx, added)
	if err != nil {
		return nil, err
	}

	next := &index{slices.Clone(x.folders), x.forced}
	for i, now := range reread {
		old := x.folders[i]
		now.entries = slices.DeleteFunc(slices.Clone(old.entries), func(e entry) bool { return !contains(now.files, e.path) })
		for _, file := range now.files {
			if !contains(old.files, file) && !contains(ignored, file) {
				now.entries = append(now.entries, newEntry(file))
			}
		}
		next.folders[i] = now
	}
	return next, nil
}

func contains(sorted []string, name string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}
