package files

import (
	"context"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/filename"
	"github.com/homebase/homebase/internal/paging"
	"github.com/homebase/homebase/services/files/confine"
	"github.com/homebase/homebase/services/files/content"
	"github.com/homebase/homebase/services/files/finder"
	"github.com/homebase/homebase/services/files/git"
	"github.com/homebase/homebase/services/files/media"
	"github.com/homebase/homebase/services/files/project"
)

const maxFoundFiles = 1000

// reader implements FileService.
type reader struct {
	projects   *project.Registry
	secrets    confine.Secrets
	renditions *media.Cache
	finder     finder.Finder
	// emptyRepository lets Git apply ignore rules in a plain folder.
	emptyRepository string
}

// A pathRequest names a path in a worktree.
type pathRequest interface {
	GetProjectDirectory() string
	GetAllowExternalFile() bool
}

func (r *reader) scope(ctx context.Context, request pathRequest) (confine.Scope, error) {
	worktree, err := r.projects.Worktree(ctx, request.GetProjectDirectory())
	return confine.Scope{Root: worktree.Folder, AllowExternal: request.GetAllowExternalFile(), Secrets: r.secrets}, err
}

func (r *reader) open(ctx context.Context, request pathRequest, path string) (*confine.File, error) {
	scope, err := r.scope(ctx, request)
	if err != nil {
		return nil, err
	}
	return scope.OpenFile(filename.Unescape(path))
}

func (r *reader) repository(ctx context.Context, directory string) (git.Repository, error) {
	worktree, err := r.projects.Worktree(ctx, directory)
	if err == nil && !git.IsWorktree(worktree.Folder) {
		err = fault.Rejected.Because(reason.NotARepository, "%s is not a Git repository.", worktree.Folder)
	}
	return worktree, err
}

func (r *reader) ListFolder(ctx context.Context, request *pb.ListFolderRequest) (*pb.ListFolderResponse, error) {
	scope, err := r.scope(ctx, request)
	if err != nil {
		return nil, err
	}
	return content.List(scope, request)
}

func (r *reader) FindFiles(ctx context.Context, request *pb.FindFilesRequest) (*pb.FindFilesResponse, error) {
	worktree, err := r.projects.Worktree(ctx, request.GetProjectDirectory())
	if err != nil {
		return nil, err
	}
	if !git.IsWorktree(worktree.Folder) {
		worktree.GitDir = r.emptyRepository
	}
	query, line := finder.Parse(request.GetQuery(), worktree.Folder, request.GetProjectDirectory())
	paths, err := r.finder.Find(ctx, worktree, query, paging.Size(request.GetLimit(), maxFoundFiles))
	return &pb.FindFilesResponse{Paths: paths, Line: line}, err
}

func (r *reader) WatchFiles(request *pb.WatchFilesRequest, stream pb.FileService_WatchFilesServer) error {
	scope, err := r.scope(stream.Context(), request)
	if err != nil {
		return err
	}
	return content.Watch(stream.Context(), scope, request.GetPaths(), stream.Send)
}

func (r *reader) ReadContent(ctx context.Context, request *pb.ReadContentRequest) (*pb.ReadContentResponse, error) {
	file, err := r.open(ctx, request, request.GetPath())
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return content.Text(ctx, file, request.GetDecodeAs())
}

func (r *reader) ReadBinary(ctx context.Context, request *pb.ReadBinaryRequest) (*pb.ReadBinaryResponse, error) {
	file, err := r.open(ctx, request, request.GetPath())
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return content.Block(ctx, file, request.GetOffset(), content.BlockBytes, request.GetContentVersion())
}

func (r *reader) ReadMediaRendition(ctx context.Context, request *pb.ReadMediaRenditionRequest) (*pb.ReadMediaRenditionResponse, error) {
	file, err := r.open(ctx, request, request.GetPath())
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return r.renditions.Block(ctx, file, request)
}

func (r *reader) GetGitStatus(ctx context.Context, request *pb.GetGitStatusRequest) (*pb.GetGitStatusResponse, error) {
	repository, err := r.repository(ctx, request.GetProjectDirectory())
	if err != nil {
		return nil, err
	}
	return repository.Status(ctx)
}

func (r *reader) GetGitDiff(ctx context.Context, request *pb.GetGitDiffRequest) (*pb.GetGitDiffResponse, error) {
	repository, err := r.repository(ctx, request.GetProjectDirectory())
	if err != nil {
		return nil, err
	}
	return repository.Diff(ctx, confine.Scope{Root: repository.Folder, Secrets: r.secrets}, request)
}

func (r *reader) LocateFile(ctx context.Context, request *pb.LocateFileRequest) (*pb.LocateFileResponse, error) {
	scope, err := r.scope(ctx, request)
	if err != nil {
		return nil, err
	}
	file, err := scope.OpenFile(filename.Unescape(request.GetPath()))
	if err != nil {
		return nil, err
	}
	return &pb.LocateFileResponse{Worktree: filename.Escape(scope.Root), Path: filename.Escape(file.Path)}, file.Close()
}

func (r *reader) ReadUnderRoot(ctx context.Context, request *pb.ReadUnderRootRequest) (*pb.ReadUnderRootResponse, error) {
	scope := confine.Scope{Root: filename.Unescape(request.GetRoot()), Secrets: r.secrets}
	file, err := scope.OpenFile(filename.Unescape(request.GetPath()))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	block, err := content.Block(ctx, file, request.GetOffset(), content.BlockBytes, request.GetContentVersion())
	return &pb.ReadUnderRootResponse{Block: block, ResolvedPath: filename.Escape(file.Path)}, err
}
