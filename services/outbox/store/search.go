package store

import (
	"cmp"
	"context"
	"math"
	"strings"
	"unicode"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/paging"
	"github.com/homebase/homebase/internal/sqlite"
)

const (
	maxHitsInPage = 500

	// rowsPerPart divides the search index by row number. FTS4 forgets a deleted message's
	// words only when it merges all segments of its "language" into one, so each part is a
	// language of its own, and a merge takes the same short time in a store of any size.
	// The migration that made the parts has this number too.
	rowsPerPart = 4096
)

// Search returns a page of the messages that hold a query's words.
func (s *Store) Search(ctx context.Context, request *pb.SearchSessionsRequest) (*pb.SearchSessionsResponse, error) {
	number := int64(math.MaxInt64)
	if err := paging.Parse(request.GetPageToken(), &number); err != nil {
		return nil, err
	}
	match := matchExpression(request.GetQuery())
	if match == "" {
		return nil, fault.Invalid.New("Search finds words, and the query has no letter or digit.")
	}
	size := paging.Size(request.GetPageSize(), maxHitsInPage)
	return read(ctx, s, func(tx *sqlite.Tx) (*pb.SearchSessionsResponse, error) {
		hits, last, err := findHits(tx, match, number, size+1)
		if len(hits) > size {
			return &pb.SearchSessionsResponse{Hits: hits[:size], NextPageToken: paging.Token(last)}, err
		}
		return &pb.SearchSessionsResponse{Hits: hits}, err
	})
}

// findHits searches from a row number down, and returns the number of its last hit too.
func findHits(tx *sqlite.Tx, match string, from int64, limit int) (hits []*pb.SearchHit, last int64, _ error) {
	scanHit := func(row sqlite.Scanner) (*pb.SearchHit, error) {
		h := new(pb.SearchHit)
		err := row.Scan(&last, &h.AppSessionId, &h.SessionTitle, &h.ThreadId, &h.RowId, &h.Position, sqlite.Time(&h.CreatedAt), &h.Excerpt)
		return h, err
	}
	newest, err := newestPart(tx)
	if err != nil {
		return nil, 0, err
	}
	for part := min(newest, from/rowsPerPart); part >= 0 && len(hits) < limit; part-- {
		found, err := sqlite.All(tx, scanHit, `
			SELECT docid, s.id, s.title, r.thread_id, r.id, r.position, r.created_at, substr(snippet(spoken, '', '', '…', 0, 24), 1, 1000)
			FROM spoken CROSS JOIN timeline_rows r ON r.number = docid CROSS JOIN sessions s ON s.id = r.session_id
			WHERE spoken MATCH ? AND part = ? AND docid <= ? ORDER BY docid DESC LIMIT ?`,
			match, part, from, limit-len(hits))
		if err != nil {
			return nil, 0, err
		}
		hits = append(hits, found...)
	}
	return hits, last, nil
}

func newestPart(tx *sqlite.Tx) (int64, error) {
	number, err := sqlite.Value[int64](tx.QueryRow(`SELECT coalesce((SELECT docid FROM spoken ORDER BY docid DESC LIMIT 1), 0)`))
	return number / rowsPerPart, err
}

// matchExpression quotes every term, so that none is taken for an operator.
func matchExpression(query string) string {
	var phrases []string
	parts := strings.Split(query, `"`)
	for i, part := range parts {
		terms := strings.Fields(part)
		if quoted := i%2 == 1; quoted {
			terms = []string{part}
		}
		for j, term := range terms {
			words := strings.Join(strings.FieldsFunc(term, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) }), " ")
			switch {
			case words == "":
			case i == len(parts)-1 && j == len(terms)-1:
				phrases = append(phrases, `"`+words+`*"`)
			default:
				phrases = append(phrases, `"`+words+`"`)
			}
		}
	}
	return strings.Join(phrases, " ")
}

// index makes a finished message searchable.
func (c *change) index(number int64, row *pb.Row) error {
	text := cmp.Or(row.GetUserMessage().GetText(), row.GetAgentMessage().GetText())
	switch {
	case row == nil:
		return c.Exec(`DELETE FROM spoken WHERE docid = ?`, number)
	case text == "" || api.Unfinished(row):
		return nil
	default:
		return c.addToIndex(`VALUES (?, ?, ?)`, number, number/rowsPerPart, text)
	}
}

// indexAll is index for many messages, each as its row's id and its text.
func (c *change) indexAll(messages [][2]string) error {
	return c.addToIndex(`SELECT number, number / ?, value ->> 1 FROM json_each(?) CROSS JOIN timeline_rows r ON r.id = value ->> 0`,
		rowsPerPart, sqlite.List(&messages))
}

// addToIndex merges each part once it is full, so that no later merge has many to do.
func (c *change) addToIndex(values string, args ...any) error {
	before, err := newestPart(c.Tx)
	if err != nil {
		return err
	}
	if err := c.Exec(`REPLACE INTO spoken (docid, part, text) `+values, args...); err != nil {
		return err
	}
	after, err := newestPart(c.Tx)
	if err != nil || after == before {
		return err
	}
	return mergeIndex(c.Tx)
}

// mergeIndex rewrites the parts that have changed, without the words of deleted messages.
func mergeIndex(tx *sqlite.Tx) error {
	return tx.Exec(`INSERT INTO spoken (spoken) VALUES ('optimize')`)
}
