package api

import (
	"path/filepath"
	"slices"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

// WorkingDirectory returns the folder in which an agent works, or "" without a workspace.
func WorkingDirectory(workspace *pb.Workspace) string {
	return filepath.Join(workspace.GetDirectory(), workspace.GetSubfolder())
}

// Subfolders returns each folder from the top of a worktree, which is "", down to the
// working folder. They are relative to the worktree.
func Subfolders(workspace *pb.Workspace) []string {
	var folders []string
	for folder := filepath.Clean(workspace.GetSubfolder()); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		folders = append(folders, folder)
	}
	folders = append(folders, "")
	slices.Reverse(folders)
	return folders
}

// Origins returns the directories whose conversations belong to a workspace, each with
// the subfolder that it stands for.
func Origins(workspace *pb.Workspace) map[string]string {
	origins := map[string]string{}
	for _, worktree := range slices.Concat(workspace.GetFormerDirectories(), []string{workspace.GetDirectory()}) {
		for _, subfolder := range Subfolders(workspace) {
			origins[filepath.Join(worktree, subfolder)] = subfolder
		}
	}
	return origins
}
