package artifacts

import (
	"context"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/byterange"
	"github.com/homebase/homebase/internal/search"
	"github.com/homebase/homebase/services/artifacts/store"
)

// service implements ArtifactService and AttachmentService.
type service struct{ store *store.Store }

func (s service) AppendOutput(ctx context.Context, request *pb.AppendOutputRequest) (*pb.AppendOutputResponse, error) {
	output, err := s.store.Append(ctx, request)
	return &pb.AppendOutputResponse{Output: output}, err
}

func (s service) CompleteOutput(ctx context.Context, request *pb.CompleteOutputRequest) (*pb.CompleteOutputResponse, error) {
	output, err := s.store.Complete(ctx, request)
	return &pb.CompleteOutputResponse{Output: output}, err
}

func (s service) AbandonOutput(ctx context.Context, request *pb.AbandonOutputRequest) (*pb.AbandonOutputResponse, error) {
	output, err := s.store.Abandon(ctx, request.GetKey())
	return &pb.AbandonOutputResponse{Output: output}, err
}

func (s service) ReadArtifact(ctx context.Context, request *pb.ReadArtifactRequest) (*pb.ReadArtifactResponse, error) {
	read := request.GetRead()
	content, err := s.store.OpenContent(ctx, read.GetAppSessionId(), read.GetCommandOutput().GetArtifact(), read.GetPart())
	if err != nil {
		return nil, err
	}
	defer content.Close()
	byteRange, err := byterange.Read(content.SectionReader, content.Complete, read)
	return &pb.ReadArtifactResponse{Range: byteRange}, err
}

func (s service) SearchArtifact(ctx context.Context, request *pb.SearchArtifactRequest) (*pb.SearchArtifactResponse, error) {
	query := request.GetSearch()
	content, err := s.store.OpenContent(ctx, query.GetAppSessionId(), query.GetCommandOutput().GetArtifact(), query.GetPart())
	if err != nil {
		return nil, err
	}
	defer content.Close()
	page, err := search.Page(content.SectionReader, query, time.Now().Add(search.PageTimeout))
	return &pb.SearchArtifactResponse{Page: page}, err
}

func (s service) ListArtifacts(ctx context.Context, request *pb.ListArtifactsRequest) (*pb.ListArtifactsResponse, error) {
	artifacts, err := s.store.Latest(ctx, request)
	return &pb.ListArtifactsResponse{Artifacts: artifacts}, err
}

func (s service) DeleteArtifacts(ctx context.Context, request *pb.DeleteArtifactsRequest) (*pb.DeleteArtifactsResponse, error) {
	return new(pb.DeleteArtifactsResponse), s.store.DeleteSession(ctx, request.GetSessionId())
}

func (s service) GetStorage(ctx context.Context, _ *pb.GetStorageRequest) (*pb.GetStorageResponse, error) {
	return s.store.Usage(ctx)
}

func (s service) PruneStorage(ctx context.Context, request *pb.PruneStorageRequest) (*pb.PruneStorageResponse, error) {
	return new(pb.PruneStorageResponse), s.store.Prune(ctx, request.GetBefore().AsTime())
}

func (s service) BeginAttachment(ctx context.Context, request *pb.BeginAttachmentRequest) (*pb.BeginAttachmentResponse, error) {
	next, err := s.store.BeginAttachment(ctx, request)
	return &pb.BeginAttachmentResponse{NextOffset: next}, err
}

func (s service) UploadAttachment(ctx context.Context, request *pb.UploadAttachmentRequest) (*pb.UploadAttachmentResponse, error) {
	next, err := s.store.UploadAttachment(ctx, request)
	return &pb.UploadAttachmentResponse{NextOffset: next}, err
}

func (s service) PinAttachments(ctx context.Context, request *pb.PinAttachmentsRequest) (*pb.PinAttachmentsResponse, error) {
	attachments, err := s.store.PinAttachments(ctx, request.GetSessionId(), request.GetAttachmentIds())
	return &pb.PinAttachmentsResponse{Attachments: attachments}, err
}
