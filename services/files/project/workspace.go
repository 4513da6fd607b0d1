package project

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/files/git"
	"github.com/homebase/homebase/services/files/realpath"
)

// ResolveWorktree checks that an agent may work in a folder.
func (r *Registry) ResolveWorktree(ctx context.Context, request *pb.ResolveWorktreeRequest) (*pb.ResolveWorktreeResponse, error) {
	project, workspace, err := r.workspace(ctx, request.GetDirectory(), request.GetSubfolder())
	if err != nil {
		return nil, err
	}
	if project.GetTrust() == pb.Trust_TRUST_GRANTED {
		workspace.Trusted = true
		workspace.Wrapper = project.GetSettings().GetWrapper()
		workspace.BlockedSettings = nil
	}
	workspace.FormerDirectories, err = r.formerDirectories(ctx, project, workspace.GetDirectory())
	return &pb.ResolveWorktreeResponse{Workspace: workspace}, err
}

// ListAgentSettings returns what the user is to be asked about.
func (r *Registry) ListAgentSettings(ctx context.Context, request *pb.ListAgentSettingsRequest) (*pb.ListAgentSettingsResponse, error) {
	_, workspace, err := r.workspace(ctx, request.GetProjectDirectory(), request.GetSubfolder())
	return &pb.ListAgentSettingsResponse{Paths: workspace.GetBlockedSettings()}, err
}

// workspace describes a working folder as it is while its project is not trusted.
func (r *Registry) workspace(ctx context.Context, directory, subfolder string) (*pb.Project, *pb.Workspace, error) {
	project, worktree, err := r.locate(ctx, directory, r.mains.inspect)
	if err != nil {
		return nil, nil, err
	}
	if worktree == nil {
		return nil, nil, notAWorktree("%s is a bare repository. Choose one of its worktrees.", directory)
	}
	w := &pb.Workspace{
		ProjectId:       project.GetId(),
		Directory:       worktree.GetDirectory(),
		MainDirectory:   project.GetDirectory(),
		Defaults:        project.GetSettings().GetDefaults(),
		BlockedSettings: worktree.GetAgentSettings(),
	}
	if subfolder != "" {
		w.Subfolder, err = resolveSubfolder(w.GetDirectory(), subfolder)
		w.BlockedSettings = agentSettings(filepath.Join(w.GetDirectory(), w.GetSubfolder()), project.GetDirectory())
	}
	return project, w, err
}

// resolveSubfolder returns where a relative path really leads within a worktree, or ""
// for its top.
func resolveSubfolder(worktree, given string) (string, error) {
	refuse := func(why string) (string, error) {
		return "", fault.Rejected.Because(reason.NotASubfolder, "No agent can work in the folder %q of %s: %s.", given, worktree, why)
	}
	if !filepath.IsLocal(given) {
		return refuse("it must be a relative path that stays inside")
	}
	resolved, ok := realpath.Folder(filepath.Join(worktree, given))
	if !ok {
		return refuse("there is no such folder")
	}
	subfolder, inside := realpath.Relative(worktree, resolved)
	switch {
	case !inside:
		return refuse("it links to somewhere outside")
	case !utf8.ValidString(subfolder):
		return refuse("its name is not UTF-8")
	case inGitFolder(subfolder):
		return refuse("it is Git's own")
	}
	// The project's trust must not extend to a repository that was cloned into it.
	for folder := resolved; folder != worktree; folder = filepath.Dir(folder) {
		if git.IsRepository(folder) {
			return refuse("it is in another repository, which is a project of its own")
		}
	}
	return subfolder, nil
}

// subfolder returns the inspected folder as a working folder, or "" if it can be none.
func (l *location) subfolder() string {
	subfolder, _ := realpath.Relative(l.root, l.folder)
	if l.current == nil || inGitFolder(subfolder) || !utf8.ValidString(subfolder) {
		return ""
	}
	return subfolder
}

func inGitFolder(subfolder string) bool {
	return slices.Contains(strings.Split(subfolder, "/"), ".git")
}
