package project

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/files/confine"
	"github.com/homebase/homebase/services/files/git"
)

const maxFolders = 1000

// ListFolders returns the folders that a user may want to add.
func (r *Registry) ListFolders(ctx context.Context, request *pb.ListFoldersRequest) (*pb.ListFoldersResponse, error) {
	directory, err := expandHome(cmp.Or(request.GetDirectory(), "~"))
	if err != nil {
		return nil, err
	}
	if err := r.access.Check(ctx, directory, accessTimeout); err != nil {
		return nil, err
	}
	anywhere := confine.Scope{Root: "/", Secrets: confine.SecretsOf(r.dir)}
	folder, err := anywhere.OpenFolder(directory)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	names, err := candidates(folder)
	if err != nil {
		return nil, err
	}

	response := &pb.ListFoldersResponse{Directory: folder.Path}
	if parent := filepath.Dir(folder.Path); parent != folder.Path {
		response.Parent = parent
	}
	for _, name := range names {
		listed := r.describeFolder(anywhere, folder.Path, name)
		if listed == nil {
			continue
		}
		if len(response.Folders) == maxFolders {
			response.Truncated = true
			break
		}
		response.Folders = append(response.Folders, listed)
	}
	return response, nil
}

// describeFolder returns nil for an entry that is not to be listed.
func (r *Registry) describeFolder(scope confine.Scope, parent, name string) *pb.Folder {
	path := filepath.Join(parent, name)
	if guarded := r.access.Folder(path); guarded != "" && guarded != r.access.Folder(parent) {
		return &pb.Folder{Name: name} // A look inside would have macOS ask the user.
	}
	own, _ := os.Stat(string(r.dir))
	resolved, info, err := scope.Resolve(path)
	if err != nil || !info.IsDir() || os.SameFile(info, own) {
		return nil
	}
	return &pb.Folder{Name: name, IsRepository: git.IsRepository(resolved)}
}

func expandHome(path string) (string, error) {
	rest, inHome := strings.CutPrefix(path, "~")
	if !inHome {
		return path, nil
	}
	userHome, err := os.UserHomeDir()
	return userHome + rest, err
}

// candidates returns the visible folders and links, in order. A name that is not
// UTF-8 could not be sent back to AddProject.
func candidates(folder *confine.File) (names []string, err error) {
	entries, err := folder.ReadDir(-1)
	for _, entry := range entries {
		if name := entry.Name(); entry.Type()&(fs.ModeDir|fs.ModeSymlink) != 0 && !strings.HasPrefix(name, ".") && utf8.ValidString(name) {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Or(strings.Compare(strings.ToLower(a), strings.ToLower(b)), strings.Compare(a, b))
	})
	return names, err
}
