package outbox

import (
	"context"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/turn"
)

// maxReadBytes is the bound of ReadOutput.
const maxReadBytes = 256 << 10

func (s *service) ListTurns(ctx context.Context, request *pb.ListTurnsRequest) (*pb.ListTurnsResponse, error) {
	return store.Query(ctx, s.db, request, turn.List)
}

func (s *service) WatchTurn(request *pb.WatchTurnRequest, stream pb.TurnService_WatchTurnServer) error {
	return turn.Watch(stream.Context(), s.db, request, stream.Send)
}

func (s *service) WaitForTurns(request *pb.WaitForTurnsRequest, stream pb.TurnService_WaitForTurnsServer) error {
	return turn.Wait(stream.Context(), s.db, request.GetAppSessionId(), stream.Send)
}

func (s *service) ListEdits(ctx context.Context, request *pb.ListEditsRequest) (*pb.ListEditsResponse, error) {
	files, err := turn.Edits(ctx, s.db, request, func(output *pb.CommandOutput, limit int) string {
		var whole []byte
		for {
			block, err := s.ReadOutput(ctx, &pb.ReadOutputRequest{
				AppSessionId: request.GetAppSessionId(), CommandOutput: output, Offset: int64(len(whole)), Length: maxReadBytes,
			})
			if err != nil || !block.GetComplete() || block.GetAvailableBytes() > int64(limit) {
				return "" // The diffs stay cut, and say so.
			}
			whole = append(whole, block.GetData()...)
			if block.NextOffset == nil {
				return string(whole)
			}
		}
	})
	return &pb.ListEditsResponse{Files: files}, err
}
