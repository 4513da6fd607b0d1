// Package preview is the service that shows documents without trusting them: HTML
// in a sandbox, Markdown sanitized, and web pages as Markdown.
package preview

import (
	"context"
	"net"

	"golang.org/x/sync/semaphore"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/preview/sandbox"
)

// Serve runs the service until the context ends.
func Serve(ctx context.Context, dir home.Dir, listener net.Listener) error {
	mesh := rpc.NewMesh(dir)
	defer mesh.Close()
	files := pb.NewFileServiceClient(mesh)
	previews := sandbox.New(files)
	defer previews.Shutdown()

	server := rpc.NewServer(dir)
	pb.RegisterPreviewServiceServer(server, service{previews, files, semaphore.NewWeighted(maxWorkers), semaphore.NewWeighted(maxWorkers)})
	return rpc.Serve(ctx, server, listener)
}

// service implements PreviewService.
type service struct {
	previews *sandbox.Sandbox
	files    pb.FileServiceClient
	// Apart, so that a slow web server holds up no Markdown.
	renderers, readers *semaphore.Weighted
}

func (s service) OpenHtml(ctx context.Context, request *pb.OpenHtmlRequest) (*pb.OpenHtmlResponse, error) { //nolint:revive // The proto names it.
	url, err := s.previews.Open(ctx, request)
	return &pb.OpenHtmlResponse{Url: url}, err
}

func (s service) GetPreview(_ context.Context, request *pb.GetPreviewRequest) (*pb.GetPreviewResponse, error) {
	return s.previews.Origins(request.GetPreviewId())
}

func (s service) AllowOrigins(_ context.Context, request *pb.AllowOriginsRequest) (*pb.AllowOriginsResponse, error) {
	return new(pb.AllowOriginsResponse), s.previews.Allow(request.GetPreviewId(), request.GetOrigins())
}

func (s service) ClosePreview(_ context.Context, request *pb.ClosePreviewRequest) (*pb.ClosePreviewResponse, error) {
	s.previews.Close(request.GetPreviewId())
	return new(pb.ClosePreviewResponse), nil
}

func (s service) ReadHtmlPreviewResource(ctx context.Context, request *pb.ReadHtmlPreviewResourceRequest) (*pb.ReadHtmlPreviewResourceResponse, error) { //nolint:revive // The proto names it.
	return s.previews.ReadBlock(ctx, request)
}

func (s service) RenderMarkdown(ctx context.Context, request *pb.RenderMarkdownRequest) (*pb.RenderMarkdownResponse, error) {
	if request.Markdown == nil {
		file, err := s.files.ReadContent(ctx, &pb.ReadContentRequest{ProjectDirectory: request.GetProjectDirectory(), Path: request.GetPath()})
		if err != nil {
			return nil, err
		}
		request.Markdown = new(file.GetContent())
	}
	return inWorker[*pb.RenderMarkdownResponse](ctx, s.renderers, request)
}

func (s service) ReadWebPage(ctx context.Context, request *pb.ReadWebPageRequest) (*pb.ReadWebPageResponse, error) {
	return inWorker[*pb.ReadWebPageResponse](ctx, s.readers, request)
}

func (s service) GetSandboxPort(context.Context, *pb.GetSandboxPortRequest) (*pb.GetSandboxPortResponse, error) {
	port, err := s.previews.Port()
	return &pb.GetSandboxPortResponse{Port: int32(port)}, err
}
