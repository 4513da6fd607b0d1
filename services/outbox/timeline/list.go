package timeline

import (
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/paging"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/store"
)

const (
	maxRowsInPage = 1000
	// maxPageBytes ends a page of rows or a batch of changes.
	maxPageBytes = 2 << 20

	selectBefore = selectRows + `WHERE session_id = ? AND thread_id = ? AND body IS NOT NULL AND position < ? ORDER BY position DESC`
	selectFrom   = selectRows + `WHERE session_id = ? AND thread_id = ? AND body IS NOT NULL AND position >= ? ORDER BY position`
)

// List returns the newest page of a timeline, the one before a token, or the one from a
// position.
func List(tx *store.Tx, request *pb.ListRowsRequest) (*pb.ListRowsResponse, error) {
	position := int64(math.MaxInt64)
	if err := paging.Parse(request.GetPageToken(), &position); err != nil {
		return nil, err
	}
	id := ID{request.GetAppSessionId(), request.GetThreadId()}
	size := paging.Size(request.GetPageSize(), maxRowsInPage)
	seq, err := Seq(tx, id)
	if err != nil {
		return nil, err
	}

	page := &pb.ListRowsResponse{Seq: seq}
	if request.GetFromPosition() > 0 && request.GetPageToken() == "" {
		position = request.GetFromPosition()
		if page.Rows, _, err = readPage(tx, selectFrom, id, position, size); err != nil {
			return nil, err
		}
		size = 0 // What follows only looks for older rows.
	}
	earlier, more, err := readPage(tx, selectBefore, id, position, size)
	if len(earlier) > 0 {
		slices.Reverse(earlier)
		page.Rows = earlier
		position = earlier[0].GetPosition()
	}
	if more {
		page.NextPageToken = paging.Token(position)
	}
	return page, err
}

// After returns the page of a timeline that follows a position.
func After(tx *store.Tx, id ID, position int64) (rows []*pb.Row, more bool, err error) {
	if _, err := Seq(tx, id); err != nil {
		return nil, false, err
	}
	return readPage(tx, selectFrom, id, position+1, math.MaxInt)
}

func readPage(tx *store.Tx, query string, id ID, position int64, size int) (rows []*pb.Row, more bool, err error) {
	pageBytes := 0
	for row, err := range sqlite.Each(tx.Tx, scanRow, query, id.SessionID, id.ThreadID, position) {
		if err != nil || len(rows) == size || pageBytes >= maxPageBytes {
			return rows, true, err
		}
		if err := foldAppends(tx, row.Row); err != nil {
			return nil, false, err
		}
		rows = append(rows, row.Row)
		pageBytes += proto.Size(row.Row)
	}
	return rows, false, nil
}

// Get returns a row, with what it takes to watch it.
func Get(tx *store.Tx, request *pb.GetRowRequest) (*pb.GetRowResponse, error) {
	seq, err := Seq(tx, ID{SessionID: request.GetAppSessionId()})
	if err != nil {
		return nil, err
	}
	row, err := Find(tx, request.GetAppSessionId(), request.GetRowId())
	if err != nil {
		return nil, store.OrNotFound(err, reason.RowNotFound, "row", request.GetRowId()+" in this session")
	}
	return &pb.GetRowResponse{Row: row.Row, ThreadId: row.ThreadID, Seq: seq}, foldAppends(tx, row.Row)
}

// Threads returns the rows of a session's subagents.
func Threads(tx *store.Tx, request *pb.ListThreadsRequest) (*pb.ListThreadsResponse, error) {
	if _, err := Seq(tx, ID{SessionID: request.GetAppSessionId()}); err != nil {
		return nil, err
	}
	rows, err := sqlite.All(tx.Tx, scanRow, selectRows+`
		WHERE id IN (SELECT row_id FROM threads WHERE session_id = ?) AND body IS NOT NULL ORDER BY position`, request.GetAppSessionId())
	list := new(pb.ListThreadsResponse)
	for _, row := range rows {
		list.Rows = append(list.Rows, row.Row)
	}
	return list, err
}
