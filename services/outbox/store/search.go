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

const maxHitsInPage = 500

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
		hits, err := sqlite.All(tx, func(row sqlite.Scanner) (*pb.SearchHit, error) {
			h := new(pb.SearchHit)
			err := row.Scan(&number, &h.AppSessionId, &h.SessionTitle, &h.ThreadId, &h.RowId, &h.Position, sqlite.Time(&h.CreatedAt), &h.Excerpt)
			return h, err
		}, `SELECT docid, s.id, s.title, r.thread_id, r.id, r.position, r.created_at, substr(snippet(spoken, '', '', '…', 0, 24), 1, 1000)
		    FROM spoken CROSS JOIN timeline_rows r ON r.number = docid CROSS JOIN sessions s ON s.id = r.session_id
		    WHERE spoken MATCH ? AND docid <= ? ORDER BY docid DESC LIMIT ?`,
			match, number, size+1)
		if len(hits) > size {
			return &pb.SearchSessionsResponse{Hits: hits[:size], NextPageToken: paging.Token(number)}, err
		}
		return &pb.SearchSessionsResponse{Hits: hits}, err
	})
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
		return c.Exec(`REPLACE INTO spoken (docid, text) VALUES (?, ?)`, number, text)
	}
}

// indexAll is index for many messages, each as its row's id and its text.
func (c *change) indexAll(messages [][2]string) error {
	return c.Exec(`REPLACE INTO spoken (docid, text) SELECT number, value ->> 1 FROM json_each(?) CROSS JOIN timeline_rows r ON r.id = value ->> 0`,
		sqlite.List(&messages))
}
