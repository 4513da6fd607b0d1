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

// WatchRows reads from the store rather than from a buffer of its own, so a
// watcher that stalls holds one batch and nothing else.
func (t timeline) WatchRows(request *pb.WatchRowsRequest, stream pb.TimelineService_WatchRowsServer) error {
	ctx, seq := stream.Context(), request.GetAfterSeq()
	return t.store.Watch(ctx, request.GetAppSessionId(), func() (bool, error) {
		for {
			changes, err := t.store.Changes(ctx, request.GetAppSessionId(), request.GetThreadId(), seq)
			if err != nil || len(changes) == 0 {
				return false, err
			}
			for _, change := range changes {
				if err := stream.Send(change); err != nil {
					return false, err
				}
				seq = change.GetSeq()
			}
		}
	})
}
