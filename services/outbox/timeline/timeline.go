// Package timeline keeps the rows of sessions and of their subagents' threads.
//
// A row keeps its position, and each change takes the session's next seq. The rows and
// their appends together are the log that watchers follow.
package timeline

import (
	"cmp"
	"fmt"
	"iter"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/store"
)

const selectRows = `SELECT body, thread_id, position, seq, created_at FROM timeline_rows `

// An ID names a timeline. The session's own has no thread id.
type ID struct{ SessionID, ThreadID string }

// A Row is a row as of its latest Put, with the thread that it is in.
type Row struct {
	*pb.Row
	ThreadID string
}

func scanRow(scanner sqlite.Scanner) (row Row, err error) {
	place := new(pb.Row)
	if err := scanner.Scan(sqlite.Proto(&row.Row), &row.ThreadID, &place.Position, &place.Seq, sqlite.Time(&place.CreatedAt)); err != nil {
		return row, err
	}
	row.Position, row.Seq, row.CreatedAt = place.GetPosition(), place.GetSeq(), place.GetCreatedAt()
	return row, nil
}

// Find returns a row, or sql.ErrNoRows.
func Find(tx *store.Tx, sessionID, rowID string) (Row, error) {
	return scanRow(tx.QueryRow(selectRows+`WHERE id = ? AND session_id = ? AND body IS NOT NULL`, rowID, sessionID))
}

// Position returns where a row is or was, or 0 if there never was one.
func Position(tx *store.Tx, rowID string) (int64, error) {
	return sqlite.Value[int64](tx.QueryRow(`SELECT coalesce((SELECT position FROM timeline_rows WHERE id = ?), 0)`, rowID))
}

// From yields the rows of all a session's timelines from a position on.
func From(tx *store.Tx, sessionID string, position int64) iter.Seq2[Row, error] {
	// Only the numbers are sorted, since the bodies may not fit in memory.
	return sqlite.Each(tx.Tx, scanRow, selectRows+`
		WHERE number IN (SELECT number FROM timeline_rows WHERE session_id = ? AND position >= ?) AND body IS NOT NULL ORDER BY number`,
		sessionID, position)
}

// Unfinished returns the rows of all a session's timelines that still stream, run or wait.
func Unfinished(tx *store.Tx, sessionID string) ([]Row, error) {
	return sqlite.All(tx.Tx, scanRow, selectRows+`WHERE session_id = ? AND unfinished ORDER BY position`, sessionID)
}

// Seq returns the session's latest seq. It fails unless the timeline exists.
func Seq(tx *store.Tx, id ID) (int64, error) {
	seq, err := sqlite.Value[int64](tx.QueryRow(`SELECT seq FROM sessions WHERE id = ?`, id.SessionID))
	if err != nil || id.ThreadID == "" {
		return seq, store.OrNoSession(err, id.SessionID)
	}
	_, err = sqlite.Value[bool](tx.QueryRow(`SELECT 1 FROM threads WHERE session_id = ? AND id = ?`, id.SessionID, id.ThreadID))
	return seq, store.OrNotFound(err, reason.ThreadNotFound, "thread", id.ThreadID+" in this session")
}

func takeSeqs(tx *store.Tx, sessionID string, count int) (last int64, err error) {
	tx.RowsChanged(sessionID)
	return sqlite.Value[int64](tx.QueryRow(`UPDATE sessions SET seq = seq + ? WHERE id = ? RETURNING seq`, count, sessionID))
}

// Put stores a row whole. Its first seq is its position for good.
func Put(tx *store.Tx, id ID, row *pb.Row) error {
	if err := replace(tx, id, row.GetId(), row); err != nil {
		return err
	}
	return trackThread(tx, id.SessionID, row)
}

// Notice adds a notice to a session's own timeline. The run id may be empty.
func Notice(tx *store.Tx, sessionID, runID, text string) error {
	return Put(tx, ID{SessionID: sessionID}, &pb.Row{
		Id: uuid.NewString(), RunId: runID, State: pb.RowState_ROW_STATE_COMPLETED, Body: &pb.Row_Notice{Notice: &pb.Notice{Text: text}},
	})
}

// Remove leaves a tombstone, for watchers that have seen the row.
func Remove(tx *store.Tx, id ID, rowID string) error { return replace(tx, id, rowID, nil) }

// RemoveFrom removes a row and all that followed it, but for work that still goes on.
func RemoveFrom(tx *store.Tx, sessionID, rowID string) error {
	dropped, err := sqlite.All(tx.Tx, func(scanner sqlite.Scanner) (Row, error) {
		row := Row{Row: new(pb.Row)}
		err := scanner.Scan(&row.ThreadID, &row.Id)
		return row, err
	}, `WITH later AS (SELECT * FROM timeline_rows WHERE session_id = ?1 AND position >= (SELECT position FROM timeline_rows WHERE id = ?2))
	    SELECT thread_id, id FROM later WHERE body IS NOT NULL AND NOT unfinished
	    AND (thread_id = '' OR thread_id IN (SELECT t.id FROM threads t JOIN later ON later.id = t.row_id WHERE NOT unfinished))`,
		sessionID, rowID)
	if err != nil {
		return err
	}
	for _, row := range dropped {
		if err := Remove(tx, ID{sessionID, row.ThreadID}, row.GetId()); err != nil {
			return err
		}
	}
	return nil
}

func replace(tx *store.Tx, id ID, rowID string, row *pb.Row) error {
	seq, err := takeSeqs(tx, id.SessionID, 1)
	if err != nil {
		return err
	}
	if err := tx.Exec(`DELETE FROM timeline_appends WHERE row_id = ?`, rowID); err != nil {
		return err
	}
	createdAt := cmp.Or(row.GetCreatedAt(), timestamppb.Now())
	number, err := sqlite.Value[int64](tx.QueryRow(`
		INSERT INTO timeline_rows VALUES (NULL, ?1, ?2, ?3, ?4, ?4, ?5, ?6, ?7)
		ON CONFLICT (id) DO UPDATE SET seq = ?4, unfinished = ?5, body = ?7 RETURNING number`,
		rowID, id.SessionID, id.ThreadID, seq, api.Unfinished(row), sqlite.Time(&createdAt), sqlite.Proto(&row)))
	if err != nil {
		return fmt.Errorf("store a row: %w", err)
	}
	return index(tx, number, row)
}

// Append leaves the row itself alone, so that a reply costs writes in proportion to
// its length.
func Append(tx *store.Tx, sessionID string, more *pb.RowAppend) error {
	seq, err := takeSeqs(tx, sessionID, 1)
	if err != nil {
		return err
	}
	return tx.Exec(`
		INSERT INTO timeline_appends SELECT session_id, thread_id, ?, id, ? FROM timeline_rows WHERE id = ? AND unfinished`,
		seq, more.GetText(), more.GetRowId())
}

// foldAppends brings a row's text and seq up to date.
func foldAppends(tx *store.Tx, row *pb.Row) error {
	var text *string
	switch body := row.GetBody().(type) {
	case *pb.Row_AgentMessage:
		text = &body.AgentMessage.Text
	case *pb.Row_Reasoning:
		text = &body.Reasoning.Text
	}
	if text == nil || !api.Unfinished(row) {
		return nil
	}
	var appended string
	err := tx.QueryRow(`
		SELECT coalesce(group_concat(text, '' ORDER BY seq), ''), coalesce(max(seq), ?) FROM timeline_appends WHERE row_id = ?`,
		row.GetSeq(), row.GetId()).Scan(&appended, &row.Seq)
	*text += appended
	return err
}
