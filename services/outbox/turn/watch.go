package turn

import (
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/timeline"
)

// Watch passes send the changes to a turn and to its rows, until it has ended.
func Watch(ctx context.Context, db *store.DB, request *pb.WatchTurnRequest, send func(*pb.WatchTurnResponse) error) error {
	w := &watcher{sessionID: request.GetAppSessionId(), turnID: request.GetTurnId(), seq: request.GetAfterSeq(), ours: map[string]bool{}}
	return store.Watch(ctx, &db.Changes, w.sessionID, func() (bool, error) {
		for {
			items, err := store.Read(ctx, db, w.next)
			if err != nil {
				return false, err
			}
			for _, item := range items {
				if err := send(item); err != nil {
					return false, err
				}
			}
			if !w.behind {
				return !isOpen(w.sent), nil
			}
		}
	})
}

type watcher struct {
	sessionID, turnID string
	seq               int64
	behind            bool
	sent              *pb.Turn
	ours              map[string]bool // by row
}

// next holds the turn back until the rows have caught up, so that its end comes last.
func (w *watcher) next(tx *store.Tx) (items []*pb.WatchTurnResponse, err error) {
	t, err := get(tx, w.sessionID, w.turnID)
	if err != nil {
		return nil, err
	}
	w.seq = max(w.seq, t.GetPosition()-1)
	batch, err := timeline.Changes(tx, timeline.ID{SessionID: w.sessionID}, w.seq)
	if err != nil {
		return nil, err
	}
	for _, change := range batch.Changes {
		w.seq = change.GetSeq()
		ours, err := w.concerns(tx, t, change)
		if err != nil {
			return nil, err
		}
		if ours {
			items = append(items, &pb.WatchTurnResponse{Item: &pb.WatchTurnResponse_Change{Change: change}})
		}
	}
	w.behind = batch.More
	if !w.behind && !proto.Equal(t, w.sent) {
		w.sent = t
		items = append(items, &pb.WatchTurnResponse{Item: &pb.WatchTurnResponse_Turn{Turn: t}})
	}
	return items, nil
}

func (w *watcher) concerns(tx *store.Tx, t *pb.Turn, change *pb.WatchRowsResponse) (bool, error) {
	if row := change.GetUpsert(); row != nil {
		return slices.Contains(t.GetRunIds(), row.GetRunId()), nil
	}
	if change.GetAppend() == nil {
		return true, nil // A removed row no longer says whose it was.
	}
	rowID := change.GetAppend().GetRowId()
	if _, known := w.ours[rowID]; !known {
		row, err := timeline.Find(tx, w.sessionID, rowID)
		if err != nil {
			return false, err
		}
		w.ours[rowID] = slices.Contains(t.GetRunIds(), row.GetRunId())
	}
	return w.ours[rowID], nil
}

// Wait passes send a session whenever its state changes, until its work has ended.
func Wait(ctx context.Context, db *store.DB, sessionID string, send func(*pb.WaitForTurnsResponse) error) error {
	var sent pb.SessionState
	return store.Watch(ctx, &db.Changes, sessionID, func() (bool, error) {
		item, err := store.Query(ctx, db, sessionID, progress)
		if err != nil || !item.GetEnded() && item.GetSession().GetState() == sent {
			return false, err
		}
		sent = item.GetSession().GetState()
		return item.GetEnded(), send(item)
	})
}

func progress(tx *store.Tx, sessionID string) (*pb.WaitForTurnsResponse, error) {
	owner, err := session.View(tx, sessionID)
	if err != nil {
		return nil, err
	}
	open, err := openTurns(tx, sessionID)
	if err != nil {
		return nil, err
	}
	item := &pb.WaitForTurnsResponse{Session: owner, Ended: len(open) == 0 && owner.GetState() == pb.SessionState_SESSION_STATE_IDLE}
	for latest, err := range newestFirst(tx, sessionID) {
		item.Turn = latest
		return item, err
	}
	return item, nil
}
