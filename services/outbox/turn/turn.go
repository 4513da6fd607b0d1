package turn

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/paging"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/timeline"
)

const maxTurnsInPage = 500

func scan(row sqlite.Scanner) (t *pb.Turn, err error) {
	err = row.Scan(sqlite.Proto(&t))
	return t, err
}

// find returns nil if there is no such turn.
func find(tx *store.Tx, sessionID, id string) (*pb.Turn, error) {
	t, err := scan(tx.QueryRow(`SELECT body FROM turns WHERE session_id = ? AND id = ?`, sessionID, id))
	return t, sqlite.IfNoRows(err, nil)
}

func get(tx *store.Tx, sessionID, id string) (*pb.Turn, error) {
	if _, err := timeline.Seq(tx, timeline.ID{SessionID: sessionID}); err != nil {
		return nil, err
	}
	t, err := find(tx, sessionID, id)
	if t == nil && err == nil {
		err = fault.NotFound.Because(reason.TurnNotFound, "There is no turn %s in this session.", id)
	}
	return t, err
}

func openTurns(tx *store.Tx, sessionID string) ([]*pb.Turn, error) {
	return sqlite.All(tx.Tx, scan, `SELECT body FROM turns INDEXED BY turns_open WHERE session_id = ? AND open ORDER BY number`, sessionID)
}

func newestFirst(tx *store.Tx, sessionID string) iter.Seq2[*pb.Turn, error] {
	return sqlite.Each(tx.Tx, scan, `SELECT body FROM turns WHERE session_id = ? ORDER BY number DESC`, sessionID)
}

func save(tx *store.Tx, sessionID string, t *pb.Turn) error {
	tx.RowsChanged(sessionID)
	err := tx.Exec(`INSERT INTO turns VALUES (NULL, ?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET open = ?3, body = ?4`,
		sessionID, t.GetId(), isOpen(t), sqlite.Proto(&t))
	if err != nil {
		return fmt.Errorf("store a turn: %w", err)
	}
	return nil
}

// updateOpen has change look at each of a session's open turns, and stores those that it
// has changed.
func updateOpen(tx *store.Tx, sessionID string, change func(*pb.Turn)) error {
	open, err := openTurns(tx, sessionID)
	for _, t := range open {
		before := proto.CloneOf(t)
		change(t)
		if proto.Equal(t, before) {
			continue
		}
		if err := save(tx, sessionID, t); err != nil {
			return err
		}
	}
	return err
}

// List returns the newest page of a session's turns, or the one before a token.
func List(tx *store.Tx, request *pb.ListTurnsRequest) (*pb.ListTurnsResponse, error) {
	number := int64(math.MaxInt64)
	if err := paging.Parse(request.GetPageToken(), &number); err != nil {
		return nil, err
	}
	if _, err := timeline.Seq(tx, timeline.ID{SessionID: request.GetAppSessionId()}); err != nil {
		return nil, err
	}
	size := paging.Size(request.GetPageSize(), maxTurnsInPage)
	turns, err := sqlite.All(tx.Tx, func(row sqlite.Scanner) (t *pb.Turn, err error) {
		err = row.Scan(&number, sqlite.Proto(&t))
		return t, err
	}, `SELECT number, body FROM turns WHERE session_id = ? AND number <= ? ORDER BY number DESC LIMIT ?`, request.GetAppSessionId(), number, size+1)
	page := &pb.ListTurnsResponse{Turns: turns}
	if len(turns) > size {
		page.Turns = turns[:size]
		page.NextPageToken = paging.Token(number)
	}
	slices.Reverse(page.GetTurns())
	return page, err
}
