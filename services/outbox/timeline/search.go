package timeline

import (
	"cmp"
	"fmt"
	"math"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/paging"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/internal/words"
	"github.com/homebase/homebase/services/outbox/store"
)

const (
	maxHitsInPage = 500

	// RowsPerPart divides the search index by row number. FTS4 forgets a deleted message's
	// words only when it merges all segments of its "language" into one, so each part is a
	// language of its own, and a merge takes the same short time in a store of any size.
	// The migrations that fill the index have this number too.
	RowsPerPart = 4096
)

// Search returns a page of the messages that hold a query's words, the newest first.
func Search(tx *store.Tx, request *pb.SearchSessionsRequest) (*pb.SearchSessionsResponse, error) {
	from := int64(math.MaxInt64)
	if err := paging.Parse(request.GetPageToken(), &from); err != nil {
		return nil, err
	}
	query, err := words.Parse(request.GetQuery())
	if err != nil {
		return nil, err
	}
	newest, err := newestPart(tx.Tx)
	if err != nil {
		return nil, err
	}

	var hits []*pb.SearchHit
	var last int64
	scanHit := func(row sqlite.Scanner) (*pb.SearchHit, error) {
		h := new(pb.SearchHit)
		var body *pb.Row
		err := row.Scan(&last, &h.AppSessionId, &h.SessionTitle, &h.ThreadId, &h.RowId, &h.Position, sqlite.Time(&h.CreatedAt), sqlite.Proto(&body))
		match, _ := query.Find(messageText(body))
		h.Excerpt, h.Matches = match.Excerpt, match.Spellings
		return h, err
	}
	size := paging.Size(request.GetPageSize(), maxHitsInPage)
	for part := min(newest, from/RowsPerPart); part >= 0; part-- {
		found, err := sqlite.All(tx.Tx, scanHit, `
			SELECT docid, s.id, s.title, r.thread_id, r.id, r.position, r.created_at, r.body
			FROM spoken CROSS JOIN timeline_rows r ON r.number = docid CROSS JOIN sessions s ON s.id = r.session_id
			WHERE spoken MATCH ? AND part = ? AND docid <= ? ORDER BY docid DESC LIMIT ?`,
			query.Expression(), part, from, size+1-len(hits))
		if err != nil {
			return nil, fmt.Errorf("search the messages: %w", err)
		}
		hits = append(hits, found...)
		if len(hits) > size {
			return &pb.SearchSessionsResponse{Hits: hits[:size], NextPageToken: paging.Token(last)}, nil
		}
	}
	return &pb.SearchSessionsResponse{Hits: hits}, nil
}

func newestPart(tx *sqlite.Tx) (int64, error) {
	number, err := sqlite.Value[int64](tx.QueryRow(`SELECT coalesce((SELECT docid FROM spoken ORDER BY docid DESC LIMIT 1), 0)`))
	return number / RowsPerPart, err
}

func messageText(row *pb.Row) string {
	return cmp.Or(row.GetUserMessage().GetText(), row.GetAgentMessage().GetText())
}

// index makes a finished message searchable.
func index(tx *store.Tx, number int64, row *pb.Row) error {
	switch text := messageText(row); {
	case row == nil:
		return tx.Exec(`DELETE FROM spoken WHERE docid = ?`, number)
	case text == "" || api.Unfinished(row):
		return nil
	default:
		return changeIndex(tx.Tx, `REPLACE INTO spoken (docid, part, terms) VALUES (?, ?, ?)`, number, number/RowsPerPart, words.Terms(text))
	}
}

// indexAll is index for many messages, each as its row's id and its terms.
func indexAll(tx *store.Tx, messages [][2]string) error {
	return changeIndex(tx.Tx, `
		REPLACE INTO spoken (docid, part, terms)
		SELECT number, number / ?, value ->> 1 FROM json_each(?) CROSS JOIN timeline_rows r ON r.id = value ->> 0`,
		RowsPerPart, sqlite.List(&messages))
}

// changeIndex merges each part once it is full, so that no later merge has many to do.
func changeIndex(tx *sqlite.Tx, statement string, args ...any) error {
	before, err := newestPart(tx)
	if err != nil {
		return err
	}
	if err := tx.Exec(statement, args...); err != nil {
		return fmt.Errorf("index a message: %w", err)
	}
	after, err := newestPart(tx)
	if err != nil || after == before {
		return err
	}
	return MergeIndex(tx)
}

// MergeIndex rewrites the parts that have changed, without the words of deleted messages.
func MergeIndex(tx *sqlite.Tx) error {
	return tx.Exec(`INSERT INTO spoken (spoken) VALUES ('optimize')`)
}
