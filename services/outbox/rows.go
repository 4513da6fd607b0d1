package outbox

import (
	"context"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/timeline"
)

func (s *service) ListRows(ctx context.Context, request *pb.ListRowsRequest) (*pb.ListRowsResponse, error) {
	return store.Query(ctx, s.db, request, timeline.List)
}

func (s *service) GetRow(ctx context.Context, request *pb.GetRowRequest) (*pb.GetRowResponse, error) {
	return store.Query(ctx, s.db, request, timeline.Get)
}

func (s *service) ListThreads(ctx context.Context, request *pb.ListThreadsRequest) (*pb.ListThreadsResponse, error) {
	return store.Query(ctx, s.db, request, timeline.Threads)
}

func (s *service) WatchRows(request *pb.WatchRowsRequest, stream pb.TimelineService_WatchRowsServer) error {
	return s.watchers.Watch(stream.Context(), request, stream.Send)
}
