package store

import (
	"context"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/paging"
	"github.com/homebase/homebase/internal/sqlite"
)

const (
	maxRowsInPage = 1000
	// maxPageBytes ends a page of rows or a batch of changes.
	maxPageBytes = 2 << 20
)

// ListRows returns the newest page of a timeline, or the one before a token.
func (s *Store) ListRows(ctx context.Context, request *pb.ListRowsRequest) (*pb.ListRowsResponse, error) {
	before := int64(math.MaxInt64)
	if err := paging.Parse(request.GetPageToken(), &before); err != nil {
		return nil, err
	}
	size := paging.Size(request.GetPageSize(), maxRowsInPage)
	return read(ctx, s, func(tx *sqlite.Tx) (*pb.ListRowsResponse, error) {
		seq, err := timelineSeq(tx, timeline{request.GetAppSessionId(), request.GetThreadId()})
		if err != nil {
			return nil, err
		}
		rows, more, err := pageOfRows(tx, size, `thread_id = ? AND position < ? ORDER BY position DESC`,
			request.GetAppSessionId(), request.GetThreadId(), before)
		if err != nil {
			return nil, err
		}
		slices.Reverse(rows)
		page := &pb.ListRowsResponse{Rows: rows, Seq: seq}
		if more {
			page.NextPageToken = paging.Token(rows[0].GetPosition())
		}
		return page, nil
	})
}

// RowsAfter returns the page of a timeline that follows a position.
func (s *Store) RowsAfter(ctx context.Context, sessionID, threadID string, position int64) (rows []*pb.Row, more bool, err error) {
	err = s.db.Read(ctx, func(tx *sqlite.Tx) error {
		if _, err := timelineSeq(tx, timeline{sessionID, threadID}); err != nil {
			return err
		}
		rows, more, err = pageOfRows(tx, math.MaxInt, `thread_id = ? AND position > ? ORDER BY position`, sessionID, threadID, position)
		return err
	})
	return rows, more, err
}

// pageOfRows takes a session's id as its first argument.
func pageOfRows(tx *sqlite.Tx, size int, condition string, args ...any) (rows []*pb.Row, more bool, err error) {
	bytes := 0
	for row, err := range sqlite.Each(tx, scanRow, selectRows+`WHERE session_id = ? AND body IS NOT NULL AND `+condition, args...) {
		if err != nil || len(rows) == size || bytes >= maxPageBytes {
			return rows, true, err
		}
		if err := foldAppends(tx, row.Row); err != nil {
			return nil, false, err
		}
		rows, bytes = append(rows, row.Row), bytes+proto.Size(row.Row)
	}
	return rows, false, nil
}

// Changes returns the next batch of a timeline's log, or none if there is
// nothing new. Any prefix of the log is a place from which to resume.
func (s *Store) Changes(ctx context.Context, sessionID, threadID string, afterSeq int64) ([]*pb.WatchRowsResponse, error) {
	return read(ctx, s, func(tx *sqlite.Tx) ([]*pb.WatchRowsResponse, error) {
		if seq, err := timelineSeq(tx, timeline{sessionID, threadID}); err != nil {
			return nil, err
		} else if afterSeq > seq {
			return nil, fault.Conflict.Because("SEQ_AHEAD", "The timeline has only reached seq %d. List it again.", seq)
		}
		var batch []*pb.WatchRowsResponse
		bytes := 0
		for entry, err := range sqlite.Each(tx, scanChange, `
			SELECT seq, id, body, position, created_at, NULL FROM timeline_rows WHERE session_id = ?1 AND thread_id = ?2 AND seq > ?3
			UNION ALL
			SELECT seq, row_id, NULL, 0, 0, text FROM timeline_appends WHERE session_id = ?1 AND thread_id = ?2 AND seq > ?3
			ORDER BY seq`, sessionID, threadID, afterSeq) {
			if err != nil {
				return nil, err
			}
			if batch, bytes = append(batch, entry), bytes+proto.Size(entry); bytes >= maxPageBytes {
				break
			}
		}
		return joinAppends(batch), nil
	})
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

func sessionSeq(tx *sqlite.Tx, sessionID string) (int64, error) {
	seq, err := sqlite.Value[int64](tx.QueryRow(`SELECT seq FROM sessions WHERE id = ?`, sessionID))
	return seq, orNoSession(err, sessionID)
}
