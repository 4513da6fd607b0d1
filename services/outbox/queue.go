package outbox

import (
	"context"

	"google.golang.org/protobuf/proto"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/services/outbox/store"
)

// queue implements OutboxService.
type queue struct {
	store       *store.Store
	attachments pb.AttachmentServiceClient
}

func (q queue) Submit(ctx context.Context, request *pb.SubmitRequest) (*pb.SubmitResponse, error) {
	attachments, err := q.pin(ctx, request)
	if err != nil {
		return nil, err
	}
	crashpoint.Before(crashpoint.Submit)
	receipt, err := q.store.Submit(ctx, request, attachments)
	crashpoint.After(crashpoint.Submit)
	return receipt, err
}

// pin comes before the message is stored, so that no receipt names a file that the
// sweep could take. A message that will be refused pins nothing.
func (q queue) pin(ctx context.Context, request *pb.SubmitRequest) ([]*pb.Attachment, error) {
	if len(request.GetAttachmentIds()) == 0 {
		return nil, nil
	}
	session, err := q.store.Session(ctx, request.GetAppSessionId())
	if err == nil {
		err = store.Admit(request, session.GetCapabilities())
	}
	if err != nil {
		return nil, err
	}
	pinned, err := q.attachments.PinAttachments(ctx, &pb.PinAttachmentsRequest{SessionId: session.GetId(), AttachmentIds: request.GetAttachmentIds()})
	return pinned.GetAttachments(), err
}

func (q queue) ListMessages(ctx context.Context, request *pb.ListMessagesRequest) (*pb.ListMessagesResponse, error) {
	messages, err := q.store.Undelivered(ctx, request.GetAppSessionId())
	return &pb.ListMessagesResponse{Messages: messages}, err
}

func (q queue) TrackMessage(request *pb.TrackMessageRequest, stream pb.OutboxService_TrackMessageServer) error {
	ctx := stream.Context()
	var sent *pb.TrackMessageResponse
	return q.store.Watch(ctx, request.GetAppSessionId(), func() (bool, error) {
		progress, err := q.store.Progress(ctx, request.GetAppSessionId(), request.GetMessageId())
		if err != nil || proto.Equal(progress, sent) {
			return false, err
		}
		sent = progress
		state := progress.GetMessage().GetState()
		return state == pb.MessageState_MESSAGE_STATE_DELIVERED || state == pb.MessageState_MESSAGE_STATE_CANCELLED, stream.Send(progress)
	})
}

func (q queue) EditMessage(ctx context.Context, request *pb.EditMessageRequest) (*pb.EditMessageResponse, error) {
	return q.store.EditMessage(ctx, request)
}

func (q queue) CancelMessage(ctx context.Context, request *pb.CancelMessageRequest) (*pb.CancelMessageResponse, error) {
	return new(pb.CancelMessageResponse), q.store.CancelMessage(ctx, request.GetAppSessionId(), request.GetMessageId())
}

func (q queue) ResumeQueue(ctx context.Context, request *pb.ResumeQueueRequest) (*pb.ResumeQueueResponse, error) {
	return q.store.ResumeQueue(ctx, request)
}

func (q queue) ContinueWork(ctx context.Context, request *pb.ContinueWorkRequest) (*pb.ContinueWorkResponse, error) {
	return q.store.ContinueWork(ctx, request)
}
