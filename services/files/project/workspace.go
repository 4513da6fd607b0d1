package project

import (
	"context"
	"os"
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
	project, folder, err := r.workingFolder(ctx, request.GetDirectory(), request.GetSubfolder())
	if err != nil {
		return nil, err
	}
	workspace := &pb.Workspace{
		ProjectId:     project.GetId(),
		Directory:     folder.worktree,
		Subfolder:     folder.subfolder,
		MainDirectory: project.GetDirectory(),
		Trusted:       project.GetTrust() == pb.Trust_TRUST_GRANTED,
		Defaults:      project.GetSettings().GetDefaults(),
	}
	if workspace.GetTrusted() {
		workspace.Wrapper = project.GetSettings().GetWrapper()
	} else {
		workspace.BlockedSettings = folder.agentSettings
	}
	workspace.FormerDirectories, err = r.formerDirectories(ctx, project, folder.worktree)
	return &pb.ResolveWorktreeResponse{Workspace: workspace}, err
}

// ListAgentSettings returns what the user is to be asked about.
func (r *Registry) ListAgentSettings(ctx context.Context, request *pb.ListAgentSettingsRequest) (*pb.ListAgentSettingsResponse, error) {
	_, folder, err := r.workingFolder(ctx, request.GetProjectDirectory(), request.GetSubfolder())
	return &pb.ListAgentSettingsResponse{Paths: folder.agentSettings}, err
}

type workingFolder struct {
	worktree, subfolder string
	agentSettings       []string
}

func (r *Registry) workingFolder(ctx context.Context, directory, subfolder string) (*pb.Project, workingFolder, error) {
	project, worktree, err := r.locate(ctx, directory, r.mains.survey)
	if err != nil {
		return nil, workingFolder{}, err
	}
	if worktree == nil {
		return nil, workingFolder{}, notAWorktree("%s is a bare repository. Choose one of its worktrees.", directory)
	}
	folder := workingFolder{worktree: worktree.GetDirectory(), agentSettings: worktree.GetAgentSettings()}
	if subfolder == "" {
		return project, folder, nil
	}
	if folder.subfolder, err = resolveSubfolder(folder.worktree, subfolder); err != nil {
		return nil, workingFolder{}, err
	}
	folder.agentSettings = agentSettings(filepath.Join(folder.worktree, folder.subfolder), project.GetDirectory())
	return project, folder, nil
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
	resolved, err := realpath.Resolve(filepath.Join(worktree, given))
	if info, statErr := os.Stat(resolved); err != nil || statErr != nil || !info.IsDir() {
		return refuse("there is no such folder")
	}
	subfolder, inside := relativeTo(worktree, resolved)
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

// subfolder returns the surveyed folder as a working folder, or "" if it can be none.
func (p *place) subfolder() string {
	subfolder, _ := relativeTo(p.root, p.folder)
	if p.current == nil || inGitFolder(subfolder) || !utf8.ValidString(subfolder) {
		return ""
	}
	return subfolder
}

func inGitFolder(subfolder string) bool {
	return slices.Contains(strings.Split(subfolder, "/"), ".git")
}

// relativeTo returns "" for the root itself, and false for a path outside it.
func relativeTo(root, path string) (relative string, inside bool) {
	relative, err := filepath.Rel(root, path)
	if err != nil || !filepath.IsLocal(relative) {
		return "", false
	}
	if relative == "." {
		return "", true
	}
	return relative, true
}
