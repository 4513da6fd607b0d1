package store

import (
	"context"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
)

// Changes returns the next batch of a timeline's log, and whether more may follow
// at once. Any prefix of the log is a place from which to resume.
func (s *Store) Changes(ctx context.Context, sessionID, threadID string, afterSeq int64) (batch []*pb.WatchRowsResponse, more bool, err error) {
	err = s.db.Read(ctx, func(tx *sqlite.Tx) error {
		if seq, err := timelineSeq(tx, timeline{sessionID, threadID}); err != nil {
			return err
		} else if afterSeq > seq {
			return fault.Conflict.Because(reason.SeqAhead, "The timeline has only reached seq %d. List it again.", seq)
		}
		bytes := 0
		// Without the plus signs, SQLite would plan this again for each set of values.
		for entry, err := range sqlite.Each(tx, scanChange, `
			SELECT seq, id, body, position, created_at, NULL FROM timeline_rows WHERE session_id = +?1 AND thread_id = +?2 AND seq > ?3
			UNION ALL
			SELECT seq, row_id, NULL, 0, 0, text FROM timeline_appends WHERE session_id = +?1 AND thread_id = +?2 AND seq > ?3
			ORDER BY seq`, sessionID, threadID, afterSeq) {
			if err != nil {
				return err
			}
			batch, bytes = append(batch, entry), bytes+proto.Size(entry)
			if more = bytes >= maxPageBytes; more {
				break
			}
		}
		return nil
	})
	return joinAppends(batch), more, err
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
