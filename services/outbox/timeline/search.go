package timeline

import (
	"cmp"
	"fmt"
	"math"

	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/paging"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/internal/words"
	"github.com/homebase/homebase/services/outbox/store"
)

const (
	maxHitsInPage = 500
	fewCandidates = 32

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
	size := paging.Size(request.GetPageSize(), maxHitsInPage)
	for part := min(newest, from/RowsPerPart); part >= 0; part-- {
		expression, err := cheapestExpression(tx, query, part)
		if err != nil {
			return nil, fmt.Errorf("plan a search: %w", err)
		}
		for c, err := range sqlite.Each(tx.Tx, scanCandidate, `
			SELECT docid, r.body, s.id, s.title, r.thread_id, r.id, r.position, r.created_at
			FROM spoken CROSS JOIN timeline_rows r ON r.number = docid CROSS JOIN sessions s ON s.id = r.session_id
			WHERE spoken MATCH ? AND part = ? AND docid <= ? ORDER BY docid DESC`, expression, part, from) {
			if err != nil {
				return nil, fmt.Errorf("search the messages: %w", err)
			}
			match, ok := query.Find(c.text())
			if !ok {
				continue
			}
			if len(hits) == size {
				return &pb.SearchSessionsResponse{Hits: hits, NextPageToken: paging.Token(c.number)}, nil
			}
			c.hit.Excerpt, c.hit.Matches = match.Excerpt, match.Spellings
			hits = append(hits, c.hit)
		}
	}
	return &pb.SearchSessionsResponse{Hits: hits}, nil
}

// A candidate is a message that the index has returned.
type candidate struct {
	number int64
	body   []byte
	hit    *pb.SearchHit
}

func scanCandidate(row sqlite.Scanner) (c candidate, err error) {
	h := new(pb.SearchHit)
	err = row.Scan(&c.number, &c.body, &h.AppSessionId, &h.SessionTitle, &h.ThreadId, &h.RowId, &h.Position, sqlite.Time(&h.CreatedAt))
	c.hit = h
	return c, err
}

// text is empty for a damaged row, which must not fail a search of every session.
func (c candidate) text() string {
	row := new(pb.Row)
	if proto.Unmarshal(c.body, row) != nil {
		return ""
	}
	return messageText(row)
}

// cheapestExpression leaves a word that has only been begun out of the search of a part,
// if the other words are rare there. To find it, FTS4 would merge the lists of all the
// terms that begin so, which takes longer than reading a few messages.
func cheapestExpression(tx *store.Tx, query words.Query, part int64) (string, error) {
	whole, wider := query.Expression(), query.WiderExpression()
	if wider == "" || wider == whole {
		return whole, nil
	}
	count, err := sqlite.Value[int](tx.QueryRow(`SELECT count(*) FROM (SELECT 1 FROM spoken WHERE spoken MATCH ? AND part = ? LIMIT ?)`,
		wider, part, fewCandidates+1))
	if count > fewCandidates {
		return whole, err
	}
	return wider, err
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
