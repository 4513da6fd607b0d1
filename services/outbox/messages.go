package outbox

import (
	"context"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/services/outbox/queue"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
)

func (s *service) Submit(ctx context.Context, request *pb.SubmitRequest) (*pb.SubmitResponse, error) {
	queue.Normalize(request)
	attachments, err := s.pin(ctx, request)
	if err != nil {
		return nil, err
	}
	crashpoint.Before(crashpoint.Submit)
	defer crashpoint.After(crashpoint.Submit)
	return store.Once(ctx, s.db, request, func(tx *store.Tx, request *pb.SubmitRequest) (*pb.SubmitResponse, error) {
		receipt, err := queue.Submit(tx, request, attachments)
		return &pb.SubmitResponse{Receipt: receipt}, err
	})
}

// pin comes before the message is stored, so that no receipt names a file that the
// sweep could take. A message that will be refused pins nothing.
func (s *service) pin(ctx context.Context, request *pb.SubmitRequest) ([]*pb.Attachment, error) {
	if len(request.GetAttachmentIds()) == 0 {
		return nil, nil
	}
	owner, err := store.Query(ctx, s.db, request.GetAppSessionId(), session.Get)
	if err != nil {
		return nil, err
	}
	if err := queue.Admit(request, owner.GetCapabilities()); err != nil {
		return nil, err
	}
	pinned, err := s.attachments.PinAttachments(ctx, &pb.PinAttachmentsRequest{SessionId: owner.GetId(), AttachmentIds: request.GetAttachmentIds()})
	return pinned.GetAttachments(), err
}

func (s *service) ListMessages(ctx context.Context, request *pb.ListMessagesRequest) (*pb.ListMessagesResponse, error) {
	messages, err := store.Query(ctx, s.db, request.GetAppSessionId(), queue.List)
	return &pb.ListMessagesResponse{Messages: messages}, err
}

func (s *service) TrackMessage(request *pb.TrackMessageRequest, stream pb.OutboxService_TrackMessageServer) error {
	return queue.Track(stream.Context(), s.db, request, stream.Send)
}

func (s *service) WatchQueue(request *pb.WatchQueueRequest, stream pb.OutboxService_WatchQueueServer) error {
	return queue.Watch(stream.Context(), s.db, request.GetAppSessionId(), stream.Send)
}

func (s *service) EditMessage(ctx context.Context, request *pb.EditMessageRequest) (*pb.EditMessageResponse, error) {
	return store.Once(ctx, s.db, request, queue.Edit)
}

func (s *service) CancelMessage(ctx context.Context, request *pb.CancelMessageRequest) (*pb.CancelMessageResponse, error) {
	err := s.db.Write(ctx, func(tx *store.Tx) error { return queue.Cancel(tx, request.GetAppSessionId(), request.GetMessageId()) })
	return new(pb.CancelMessageResponse), err
}

func (s *service) ResumeQueue(ctx context.Context, request *pb.ResumeQueueRequest) (*pb.ResumeQueueResponse, error) {
	return store.Once(ctx, s.db, request, queue.Resume)
}

func (s *service) ContinueWork(ctx context.Context, request *pb.ContinueWorkRequest) (*pb.ContinueWorkResponse, error) {
	return store.Once(ctx, s.db, request, queue.Continue)
}
