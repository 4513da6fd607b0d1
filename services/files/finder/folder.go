package finder

import (
	"cmp"
	"io/fs"
	"os"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/homebase/homebase/internal/filename"
)

const (
	ignoreFile = ".gitignore"
	// clockTick is how close two changes can be and get the same timestamp.
	clockTick = 20 * time.Millisecond
)

// A folder is what was in one when it was last read, less what Git ignores.
// Checking it costs a stat, since adding, removing or renaming a file changes its
// time.
type folder struct {
	prefix          string // its path in the worktree and a slash; empty for the root
	modified, rules time.Time
	entries         []entry
	subfolders      []*folder
}

// A reading is a folder's new content, before Git has said what it ignores.
type reading struct {
	folder                       *folder
	modified, rules              time.Time
	files, subfolders, untracked []string // paths
}

// stamp changes when a file does, and is zero for one that is not there.
func stamp(path string) time.Time {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return time.Time{}
	case time.Since(info.ModTime()).Abs() < clockTick:
		return time.Now() // Another change might not show, so this matches no later stamp.
	default:
		return info.ModTime()
	}
}

// readIfChanged returns nil for a folder that is as it was.
func (f *folder) readIfChanged(worktree string, tracked []string) *reading {
	location := worktree + "/" + f.prefix
	modified := stamp(location)
	if modified.Equal(f.modified) && (f.rules.IsZero() || stamp(location+ignoreFile).Equal(f.rules)) {
		return nil
	}
	r := &reading{folder: f, modified: modified}
	children, _ := os.ReadDir(location) // What cannot be read cannot be found.
	tracked = withPrefix(tracked, f.prefix)
	if f.prefix != "" && len(tracked) == 0 && slices.ContainsFunc(children, isDotGit) {
		return r // A repository inside this one is not this one's to list.
	}
	r.files = make([]string, 0, len(children))
	for _, child := range children {
		if isDotGit(child) {
			continue
		}
		path := f.prefix + child.Name()
		var isTracked bool
		if child.IsDir() {
			r.subfolders = append(r.subfolders, path)
			isTracked = len(withPrefix(tracked, path+"/")) > 0
		} else {
			r.files = append(r.files, path)
			isTracked = contains(tracked, path)
		}
		if !isTracked {
			r.untracked = append(r.untracked, path)
		}
		if child.Name() == ignoreFile {
			r.rules = stamp(location + ignoreFile)
		}
	}
	return r
}

// apply keeps what is known of the subfolders, unless the rules for them changed.
func (r *reading) apply(ignored []string) {
	f := r.folder
	known := map[string]*folder{}
	if r.rules.Equal(f.rules) {
		for _, subfolder := range f.subfolders {
			known[subfolder.prefix] = subfolder
		}
	}
	// In new slices, since a search may still be ranking the old.
	*f = folder{prefix: f.prefix, modified: r.modified, rules: r.rules, entries: make([]entry, 0, len(r.files))}
	for _, path := range r.files {
		if !contains(ignored, path) {
			f.entries = append(f.entries, newEntry(filename.Escape(path)))
		}
	}
	for _, path := range r.subfolders {
		if !contains(ignored, path) {
			f.subfolders = append(f.subfolders, cmp.Or(known[path+"/"], &folder{prefix: path + "/"}))
		}
	}
}

func isDotGit(child fs.DirEntry) bool { return child.Name() == ".git" }

func withPrefix(sorted []string, prefix string) []string {
	start, _ := slices.BinarySearch(sorted, prefix)
	rest := sorted[start:]
	return rest[:sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(rest[i], prefix) })]
}

func contains(sorted []string, path string) bool {
	_, found := slices.BinarySearch(sorted, path)
	return found
}
