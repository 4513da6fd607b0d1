package outbox

import (
	"context"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/outbox/store"
)

// outputs implements OutputService.
type outputs struct {
	store     *store.Store
	artifacts pb.ArtifactServiceClient
	history   pb.HistoryServiceClient
}

func (o outputs) ReadOutput(ctx context.Context, request *pb.ReadOutputRequest) (*pb.ReadOutputResponse, error) {
	source, err := o.store.LocateOutput(ctx, request.GetAppSessionId(), request.GetCommandOutput())
	if err != nil {
		return nil, err
	}
	if source != nil {
		read, err := o.history.ReadSavedOutput(ctx, &pb.ReadSavedOutputRequest{Target: source.Target, ThreadId: source.Conversation, Read: request})
		return read.GetRange(), err
	}
	read, err := o.artifacts.ReadArtifact(ctx, &pb.ReadArtifactRequest{Read: request})
	return read.GetRange(), err
}

func (o outputs) SearchOutput(ctx context.Context, request *pb.SearchOutputRequest) (*pb.SearchOutputResponse, error) {
	source, err := o.store.LocateOutput(ctx, request.GetAppSessionId(), request.GetCommandOutput())
	if err != nil {
		return nil, err
	}
	if source != nil {
		searched, err := o.history.SearchSavedOutput(ctx, &pb.SearchSavedOutputRequest{Target: source.Target, ThreadId: source.Conversation, Search: request})
		return searched.GetPage(), err
	}
	searched, err := o.artifacts.SearchArtifact(ctx, &pb.SearchArtifactRequest{Search: request})
	return searched.GetPage(), err
}
