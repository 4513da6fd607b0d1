package content

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/filename"
	"github.com/homebase/homebase/internal/paging"
	"github.com/homebase/homebase/services/files/confine"
)

const maxEntries = 10_000

// List returns a page of a folder's entries.
func List(scope confine.Scope, request *pb.ListFolderRequest) (*pb.ListFolderResponse, error) {
	var start uint
	if err := paging.Parse(request.GetPageToken(), &start); err != nil {
		return nil, err
	}
	folder, err := scope.OpenFolder(filename.Unescape(request.GetPath()))
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	entries, err := folder.ReadDir(-1)
	if err != nil {
		return nil, err
	}

	// Only links are followed before sorting, so a page costs no stat of the rest.
	type child struct {
		fs.DirEntry
		target fs.FileInfo
		order  string // folders first, then by name in any letter case
	}
	children := make([]child, len(entries))
	for i, entry := range entries {
		c := child{DirEntry: entry, order: "file/"}
		if entry.Type() == fs.ModeSymlink {
			_, c.target, _ = scope.Resolve(filepath.Join(folder.Path, entry.Name()))
		}
		if entry.IsDir() || c.target != nil && c.target.IsDir() {
			c.order = "dir/"
		}
		c.order += strings.ToLower(entry.Name())
		children[i] = c
	}
	slices.SortFunc(children, func(a, b child) int {
		return cmp.Or(strings.Compare(a.order, b.order), strings.Compare(a.Name(), b.Name()))
	})

	page := new(pb.ListFolderResponse)
	children = children[min(start, uint(len(children))):]
	if size := paging.Size(request.GetPageSize(), maxEntries); len(children) > size {
		children = children[:size]
		page.NextPageToken = paging.Token(start + uint(size))
	}
	for _, c := range children {
		info := c.target
		if c.Type() != fs.ModeSymlink {
			info, _ = c.Info() // It may be gone by now.
		}
		page.Entries = append(page.Entries, describeEntry(c.DirEntry, info))
	}
	return page, nil
}

func describeEntry(entry fs.DirEntry, info fs.FileInfo) *pb.FolderEntry {
	described := &pb.FolderEntry{Name: filename.Escape(entry.Name()), Kind: pb.EntryKind_ENTRY_KIND_OTHER, Symlink: entry.Type() == fs.ModeSymlink}
	switch {
	case info == nil:
		return described
	case info.IsDir():
		described.Kind = pb.EntryKind_ENTRY_KIND_FOLDER
	case info.Mode().IsRegular():
		described.Kind = pb.EntryKind_ENTRY_KIND_FILE
		described.ByteCount = info.Size()
	}
	described.ModifiedAt = timestamppb.New(info.ModTime())
	return described
}
