package timeline

import (
	"context"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/internal/wait"
	"github.com/homebase/homebase/services/outbox/store"
)

// A Batch is a stretch of a timeline's log. Any of its changes is a place from which to
// resume.
type Batch struct {
	Changes []*pb.WatchRowsResponse
	// More is set if another batch may follow at once.
	More bool
}

// Changes returns the batch that follows a seq.
func Changes(tx *store.Tx, id ID, afterSeq int64) (batch Batch, err error) {
	seq, err := Seq(tx, id)
	if err != nil {
		return batch, err
	}
	if afterSeq > seq {
		return batch, fault.Conflict.Because(reason.SeqAhead, "The timeline has only reached seq %d. List it again.", seq)
	}
	size := 0
	// Without the plus signs, SQLite would plan this again for each set of values.
	for change, err := range sqlite.Each(tx.Tx, scanChange, `
		SELECT seq, id, body, position, created_at, NULL FROM timeline_rows WHERE session_id = +?1 AND thread_id = +?2 AND seq > ?3
		UNION ALL
		SELECT seq, row_id, NULL, 0, 0, text FROM timeline_appends WHERE session_id = +?1 AND thread_id = +?2 AND seq > ?3
		ORDER BY seq`, id.SessionID, id.ThreadID, afterSeq) {
		if err != nil {
			return batch, err
		}
		batch.Changes = append(batch.Changes, change)
		size += proto.Size(change)
		if size >= maxPageBytes {
			batch.More = true
			break
		}
	}
	batch.Changes = joinAppends(batch.Changes)
	return batch, nil
}

func scanChange(row sqlite.Scanner) (*pb.WatchRowsResponse, error) {
	var (
		place    = new(pb.Row)
		upserted *pb.Row
		appended *string
	)
	err := row.Scan(&place.Seq, &place.Id, sqlite.Proto(&upserted), &place.Position, sqlite.Time(&place.CreatedAt), &appended)
	entry := &pb.WatchRowsResponse{Seq: place.GetSeq()}
	switch {
	case upserted != nil:
		proto.Merge(upserted, place)
		entry.Change = &pb.WatchRowsResponse_Upsert{Upsert: upserted}
	case appended != nil:
		entry.Change = &pb.WatchRowsResponse_Append{Append: &pb.RowAppend{RowId: place.GetId(), Text: *appended}}
	default:
		entry.Change = &pb.WatchRowsResponse_Remove{Remove: &pb.RowRemoval{RowId: place.GetId()}}
	}
	return entry, err
}

// joinAppends turns each stretch of appends to one row into a single append.
func joinAppends(log []*pb.WatchRowsResponse) (joined []*pb.WatchRowsResponse) {
	var text strings.Builder
	for i, entry := range log {
		if more := entry.GetAppend(); more != nil {
			text.WriteString(more.GetText())
			if i+1 < len(log) && log[i+1].GetAppend().GetRowId() == more.GetRowId() {
				continue
			}
			more.Text = text.String()
			text.Reset()
		}
		joined = append(joined, entry)
	}
	return joined
}

// Watchers serves those who follow timelines.
type Watchers struct {
	DB    *store.DB
	reads sync.Map // func() (Batch, error), by place
}

// A place is where a watcher stands in a timeline's log, until the session's next
// change. Watchers in one place share one read: whatever that misses wakes them all.
type place struct {
	ID
	seq     int64
	changed <-chan struct{}
}

// Watch passes send each change to a timeline, which it must not modify. It reads
// from the database, so a watcher that stalls holds one batch and nothing else.
func (w *Watchers) Watch(ctx context.Context, request *pb.WatchRowsRequest, send func(*pb.WatchRowsResponse) error) (err error) {
	id := ID{request.GetAppSessionId(), request.GetThreadId()}
	for seq := request.GetAfterSeq(); err == nil; {
		changed, stop := w.DB.Changes.Await(id.SessionID)
		seq, err = w.advance(ctx, place{id, seq, changed}, send)
		stop()
	}
	return err
}

// advance sends a batch, and returns when there may be another.
func (w *Watchers) advance(ctx context.Context, from place, send func(*pb.WatchRowsResponse) error) (seq int64, _ error) {
	shared, _ := w.reads.LoadOrStore(from, sync.OnceValues(func() (Batch, error) {
		return store.Read(context.WithoutCancel(ctx), w.DB, func(tx *store.Tx) (Batch, error) { return Changes(tx, from.ID, from.seq) })
	}))
	defer w.reads.Delete(from)
	batch, err := shared.(func() (Batch, error))()
	if err != nil {
		return 0, err
	}
	seq = from.seq
	for _, change := range batch.Changes {
		if err := send(change); err != nil {
			return 0, err
		}
		seq = change.GetSeq()
	}
	if batch.More {
		return seq, ctx.Err()
	}
	return seq, wait.For(ctx, from.changed)
}
