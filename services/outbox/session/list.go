package session

import (
	"context"
	"math"

	"google.golang.org/protobuf/proto"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/paging"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/store"
)

const maxSessionsInPage = 500

// List returns a page of sessions, the most recently active first.
func List(tx *store.Tx, request *pb.ListSessionsRequest) (*pb.ListSessionsResponse, error) {
	beforeTime, beforeID := int64(math.MaxInt64), ""
	if err := paging.Parse(request.GetPageToken(), &beforeTime, &beforeID); err != nil {
		return nil, err
	}
	size := paging.Size(request.GetPageSize(), maxSessionsInPage)
	records, err := sqlite.All(tx.Tx, scan, selectSessions+`
		WHERE (active_at, id) < (?1, ?2) AND substr(id, 1, length(?3)) = ?3 AND (?3 != '' OR archived = ?5)
		ORDER BY active_at DESC, id DESC LIMIT ?4`,
		beforeTime, beforeID, request.GetIdPrefix(), size+1, request.GetArchived())
	if err != nil {
		return nil, err
	}
	page := new(pb.ListSessionsResponse)
	if len(records) > size {
		records = records[:size]
		last := records[size-1]
		page.NextPageToken = paging.Token(last.GetActiveAt().AsTime().UnixMicro(), last.GetId())
	}
	for _, r := range records {
		if err := r.FillActivity(tx); err != nil {
			return nil, err
		}
		page.Sessions = append(page.Sessions, r.Session)
	}
	return page, nil
}

// Watch passes send the sessions that are not archived, and then each change. It holds
// no transaction while send runs.
func Watch(ctx context.Context, db *store.DB, send func(*pb.WatchSessionsResponse) error) error {
	changes := db.AllChanges.Follow()
	defer changes.Close()

	sent := map[string]*pb.Session{}
	sendChanged := func(ids []string, err error) error {
		for _, id := range ids {
			current, err := store.Query(ctx, db, id, View)
			switch {
			case fault.Is(err, fault.NotFound):
				delete(sent, id)
				err = send(&pb.WatchSessionsResponse{Change: &pb.WatchSessionsResponse_Deleted{Deleted: id}})
			case err == nil && !proto.Equal(current, sent[id]): // Most changes are to rows alone.
				sent[id] = current
				err = send(&pb.WatchSessionsResponse{Change: &pb.WatchSessionsResponse_Upsert{Upsert: current}})
			}
			if err != nil {
				return err
			}
		}
		return err
	}

	err := sendChanged(sqlite.Select(ctx, db.SQL, sqlite.Value[string], `SELECT id FROM sessions WHERE NOT archived ORDER BY active_at DESC`))
	if err == nil {
		err = send(&pb.WatchSessionsResponse{Change: &pb.WatchSessionsResponse_CaughtUp{CaughtUp: true}})
	}
	for err == nil {
		err = sendChanged(changes.Next(ctx))
	}
	return err
}
