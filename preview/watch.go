package preview

import (
	pb "github.com/homebase/homebase/api/homebase/v1"
)

func (s service) WatchPreview(request *pb.WatchPreviewRequest, stream pb.PreviewService_WatchPreviewServer) error {
	if err := s.previews.AwaitChange(stream.Context(), request.GetPreviewId()); err != nil {
		return err
	}
	return stream.Send(new(pb.WatchPreviewResponse))
}
