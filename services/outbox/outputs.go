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
}

func (o outputs) ReadOutput(ctx context.Context, request *pb.ReadOutputRequest) (*pb.ReadOutputResponse, error) {
	if err := o.store.CheckOwner(ctx, request.GetAppSessionId(), request.GetCommandOutput()); err != nil {
		return nil, err
	}
	read, err := o.artifacts.ReadArtifact(ctx, &pb.ReadArtifactRequest{Read: request})
	return read.GetRange(), err
}

func (o outputs) SearchOutput(ctx context.Context, request *pb.SearchOutputRequest) (*pb.SearchOutputResponse, error) {
	if err := o.store.CheckOwner(ctx, request.GetAppSessionId(), request.GetCommandOutput()); err != nil {
		return nil, err
	}
	searched, err := o.artifacts.SearchArtifact(ctx, &pb.SearchArtifactRequest{Search: request})
	return searched.GetPage(), err
}
