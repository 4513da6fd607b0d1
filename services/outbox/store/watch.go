package store

import (
	"context"

	"google.golang.org/protobuf/proto"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
)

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

	err := update(read(ctx, s, func(tx *sqlite.Tx) ([]string, error) {
		return sqlite.All(tx, sqlite.Value[string], `SELECT id FROM sessions WHERE NOT archived ORDER BY active_at DESC`)
	}))
	if err == nil {
		err = send(&pb.WatchSessionsResponse{Change: &pb.WatchSessionsResponse_CaughtUp{CaughtUp: true}})
	}
	for err == nil {
		err = update(changes.Next(ctx))
	}
	return err
}
