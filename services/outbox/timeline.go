package outbox

import (
	"context"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/outbox/store"
)

// timeline implements TimelineService.
type timeline struct{ store *store.Store }

func (t timeline) ListRows(ctx context.Context, request *pb.ListRowsRequest) (*pb.ListRowsResponse, error) {
	return t.store.ListRows(ctx, request)
}

func (t timeline) GetRow(ctx context.Context, request *pb.GetRowRequest) (*pb.GetRowResponse, error) {
	return t.store.GetRow(ctx, request.GetAppSessionId(), request.GetRowId())
}

func (t timeline) ListThreads(ctx context.Context, request *pb.ListThreadsRequest) (*pb.ListThreadsResponse, error) {
	rows, err := t.store.Threads(ctx, request.GetAppSessionId())
	return &pb.ListThreadsResponse{Rows: rows}, err
}

func (t timeline) WatchRows(request *pb.WatchRowsRequest, stream pb.TimelineService_WatchRowsServer) error {
	return t.store.WatchRows(stream.Context(), request, stream.Send)
}
