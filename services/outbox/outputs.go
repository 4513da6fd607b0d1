package outbox

import (
	"context"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/outbox/outputsearch"
	"github.com/homebase/homebase/services/outbox/session"
)

func (s *service) ReadOutput(ctx context.Context, request *pb.ReadOutputRequest) (*pb.ReadOutputResponse, error) {
	source, err := session.LocateOutput(ctx, s.db, request.GetAppSessionId(), request.GetCommandOutput())
	if err != nil {
		return nil, err
	}
	if source != nil {
		read, err := s.importer.History.ReadSavedOutput(ctx, &pb.ReadSavedOutputRequest{Target: source.Target, ThreadId: source.Conversation, Read: request})
		return read.GetRange(), err
	}
	read, err := s.artifacts.ReadArtifact(ctx, &pb.ReadArtifactRequest{Read: request})
	return read.GetRange(), err
}

func (s *service) SearchOutput(ctx context.Context, request *pb.SearchOutputRequest) (*pb.SearchOutputResponse, error) {
	source, err := session.LocateOutput(ctx, s.db, request.GetAppSessionId(), request.GetCommandOutput())
	if err != nil {
		return nil, err
	}
	if source != nil {
		searched, err := s.importer.History.SearchSavedOutput(ctx, &pb.SearchSavedOutputRequest{Target: source.Target, ThreadId: source.Conversation, Search: request})
		return searched.GetPage(), err
	}
	searched, err := s.artifacts.SearchArtifact(ctx, &pb.SearchArtifactRequest{Search: request})
	return searched.GetPage(), err
}

func (s *service) SearchCommands(ctx context.Context, request *pb.SearchCommandsRequest) (*pb.SearchCommandsResponse, error) {
	return outputsearch.Page(ctx, s.db, request, s.SearchOutput)
}
