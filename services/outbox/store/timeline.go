package store

import (
	"context"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/paging"
	"github.com/homebase/homebase/internal/sqlite"
)

const (
	maxRowsInPage = 1000
	// maxPageBytes ends a page of rows or a batch of changes.
	maxPageBytes = 2 << 20
)

// ListRows returns the newest page of a timeline, the one before a token, or the
// one from a position.
func (s *Store) ListRows(ctx context.Context, request *pb.ListRowsRequest) (*pb.ListRowsResponse, error) {
	before := int64(math.MaxInt64)
	if err := paging.Parse(request.GetPageToken(), &before); err != nil {
		return nil, err
	}
	t, size := timeline{request.GetAppSessionId(), request.GetThreadId()}, paging.Size(request.GetPageSize(), maxRowsInPage)
	return read(ctx, s, func(tx *sqlite.Tx) (page *pb.ListRowsResponse, err error) {
		seq, err := timelineSeq(tx, t)
		if err != nil {
			return nil, err
		}
		if from := request.GetFromPosition(); from > 0 && request.GetPageToken() == "" {
			page, err = pageFrom(tx, t, from, size)
		} else {
			page, err = pageBefore(tx, t, before, size)
		}
		page.Seq = seq
		return page, err
	})
}

func pageBefore(tx *sqlite.Tx, t timeline, position int64, size int) (*pb.ListRowsResponse, error) {
	rows, more, err := pageOfRows(tx, size, `thread_id = ? AND position < ? ORDER BY position DESC`, t.sessionID, t.threadID, position)
	slices.Reverse(rows)
	page := &pb.ListRowsResponse{Rows: rows}
	if more && err == nil {
		page.NextPageToken = paging.Token(rows[0].GetPosition())
	}
	return page, err
}

func pageFrom(tx *sqlite.Tx, t timeline, position int64, size int) (*pb.ListRowsResponse, error) {
	rows, _, err := pageOfRows(tx, size, `thread_id = ? AND position >= ? ORDER BY position`, t.sessionID, t.threadID, position)
	page := &pb.ListRowsResponse{Rows: rows}
	if err != nil {
		return page, err
	}
	_, older, err := pageOfRows(tx, 0, `thread_id = ? AND position < ?`, t.sessionID, t.threadID, position)
	if older {
		page.NextPageToken = paging.Token(position)
	}
	return page, err
}

// GetRow returns a row, with what it takes to watch it.
func (s *Store) GetRow(ctx context.Context, sessionID, rowID string) (*pb.GetRowResponse, error) {
	return read(ctx, s, func(tx *sqlite.Tx) (*pb.GetRowResponse, error) {
		seq, err := sessionSeq(tx, sessionID)
		if err != nil {
			return nil, err
		}
		row, err := rowByID(tx, sessionID, rowID)
		if err != nil {
			return nil, orNotFound(err, reason.RowNotFound, "row", rowID+" in this session")
		}
		return &pb.GetRowResponse{Row: row.Row, ThreadId: row.threadID, Seq: seq}, foldAppends(tx, row.Row)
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

func sessionSeq(tx *sqlite.Tx, sessionID string) (int64, error) {
	seq, err := sqlite.Value[int64](tx.QueryRow(`SELECT seq FROM sessions WHERE id = ?`, sessionID))
	return seq, orNoSession(err, sessionID)
}
