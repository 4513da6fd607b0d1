package store

import (
	"context"
	"sync"

	"google.golang.org/protobuf/proto"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
)

// A place is where a watcher stands in a timeline's log, until the session's next
// change. Watchers in one place share one read: whatever that misses wakes them all.
type place struct {
	timeline
	seq     int64
	changed <-chan struct{}
}

type logBatch struct {
	changes []*pb.WatchRowsResponse
	more    bool
	err     error
}

// WatchRows passes send each change to a timeline, which it must not modify. It reads
// from the database, so a watcher that stalls holds one batch and nothing else.
func (s *Store) WatchRows(ctx context.Context, request *pb.WatchRowsRequest, send func(*pb.WatchRowsResponse) error) (err error) {
	t := timeline{request.GetAppSessionId(), request.GetThreadId()}
	for seq := request.GetAfterSeq(); err == nil; {
		changed, stop := s.sessions.Await(t.sessionID)
		seq, err = s.advance(ctx, place{t, seq, changed}, send)
		stop()
	}
	return err
}

// advance sends a batch, and returns when there may be another.
func (s *Store) advance(ctx context.Context, from place, send func(*pb.WatchRowsResponse) error) (seq int64, _ error) {
	shared, _ := s.batches.LoadOrStore(from, sync.OnceValue(func() (b logBatch) {
		b.changes, b.more, b.err = s.Changes(context.WithoutCancel(ctx), from.sessionID, from.threadID, from.seq)
		return b
	}))
	defer s.batches.Delete(from)
	batch, seq := shared.(func() logBatch)(), from.seq
	if batch.err != nil {
		return seq, batch.err
	}
	for _, change := range batch.changes {
		if err := send(change); err != nil {
			return seq, err
		}
		seq = change.GetSeq()
	}
	if !batch.more {
		select {
		case <-from.changed:
		case <-ctx.Done():
		}
	}
	return seq, ctx.Err()
}

// WatchSessions passes send the sessions that are not archived, and then each
// change. It holds no transaction while send runs.
func (s *Store) WatchSessions(ctx context.Context, send func(*pb.WatchSessionsResponse) error) error {
	changes := s.everySession.Follow()
	defer changes.Close()

	sent := map[string]*pb.Session{}
	update := func(ids []string, err error) error {
		for _, id := range ids {
			session, err := s.Session(ctx, id)
			switch {
			case fault.Is(err, fault.NotFound):
				delete(sent, id)
				err = send(&pb.WatchSessionsResponse{Change: &pb.WatchSessionsResponse_Deleted{Deleted: id}})
			case err == nil && !proto.Equal(session, sent[id]): // Most changes are to rows alone.
				sent[id] = session
				err = send(&pb.WatchSessionsResponse{Change: &pb.WatchSessionsResponse_Upsert{Upsert: session}})
			}
			if err != nil {
				return err
			}
		}
		return err
	}

	err := update(sqlite.Select(ctx, s.db, sqlite.Value[string], `SELECT id FROM sessions WHERE NOT archived ORDER BY active_at DESC`))
	if err == nil {
		err = send(&pb.WatchSessionsResponse{Change: &pb.WatchSessionsResponse_CaughtUp{CaughtUp: true}})
	}
	for err == nil {
		err = update(changes.Next(ctx))
	}
	return err
}
