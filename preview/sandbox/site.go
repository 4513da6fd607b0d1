package sandbox

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
)

const index = "index.html"

// A site is the files that one document may read.
type site struct {
	root string
	// document is relative to root, as are the paths that the methods take.
	document string
	// documentOnly is set if the root holds too much to share.
	documentOnly bool
}

// siteFor takes paths without symbolic links.
func siteFor(worktree, document, userHome string) site {
	tooWide := func(folder string) bool { return folder == "/" || within(folder, userHome) }
	root := worktree
	if !within(root, document) || tooWide(root) {
		root = filepath.Dir(document)
	}
	inside, _ := filepath.Rel(root, document)
	return site{root, inside, tooWide(root)}
}

func within(folder, path string) bool {
	inside, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(inside)
}

// wellFormed judges a path that has been decoded.
func wellFormed(decoded string) bool {
	return !strings.ContainsAny(decoded, "\\:\x00") && !slices.Contains(strings.Split(decoded, "/"), "..")
}

// allows reports whether a clean path is within the site and not hidden. The hidden
// folders that hold the document are the exception, so that a site built into
// .vitepress/dist can read itself.
func (s site) allows(file string) bool {
	if file == s.document || s.documentOnly {
		return file == s.document
	}
	for ; file != "."; file = path.Dir(file) {
		if strings.HasPrefix(path.Base(file), ".") && !strings.HasPrefix(s.document, file+"/") {
			return false
		}
	}
	return true
}

func isHTML(file string) bool {
	return slices.Contains([]string{".html", ".htm"}, strings.ToLower(path.Ext(file)))
}

func isFolder(err error) bool { return fault.Has(err, reason.IsAFolder) }
