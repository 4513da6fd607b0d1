package queue

import (
	"context"

	"google.golang.org/protobuf/proto"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
)

// Track passes send a message now and after each change, until it is delivered or cancelled.
func Track(ctx context.Context, db *store.DB, request *pb.TrackMessageRequest, send func(*pb.TrackMessageResponse) error) error {
	var sent *pb.TrackMessageResponse
	return store.Watch(ctx, &db.QueueChanges, request.GetAppSessionId(), func() (bool, error) {
		current, err := store.Query(ctx, db, request, progress)
		if err != nil || proto.Equal(current, sent) {
			return false, err
		}
		sent = current
		state := current.GetMessage().GetState()
		return state == delivered || state == cancelled, send(current)
	})
}

func progress(tx *store.Tx, request *pb.TrackMessageRequest) (*pb.TrackMessageResponse, error) {
	message, err := Get(tx, request.GetAppSessionId(), request.GetMessageId())
	if err != nil {
		return nil, err
	}
	owner, err := session.Get(tx, request.GetAppSessionId())
	return &pb.TrackMessageResponse{Message: message, HoldKind: owner.GetHoldKind(), HoldReason: owner.GetHoldReason()}, err
}

// Watch passes send a session's queue now and after each change to it.
func Watch(ctx context.Context, db *store.DB, sessionID string, send func(*pb.WatchQueueResponse) error) error {
	var sent map[string]*pb.Message
	return store.Watch(ctx, &db.QueueChanges, sessionID, func() (bool, error) {
		messages, err := store.Query(ctx, db, sessionID, List)
		if err != nil {
			return false, err
		}
		item := new(pb.WatchQueueResponse)
		current := map[string]*pb.Message{}
		for _, message := range messages {
			current[message.GetId()] = message
			item.MessageIds = append(item.MessageIds, message.GetId())
			if !proto.Equal(message, sent[message.GetId()]) {
				item.Messages = append(item.Messages, message)
			}
		}
		if sent != nil && len(item.GetMessages()) == 0 && len(current) == len(sent) {
			return false, nil
		}
		sent = current
		return false, send(item)
	})
}
