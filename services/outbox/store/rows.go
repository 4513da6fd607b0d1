package store

import (
	"cmp"
	"slices"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
)

const selectRows = `SELECT body, thread_id, position, seq, created_at FROM timeline_rows `

// A timeline names one thread's rows. The session's own has no thread id.
type timeline struct{ sessionID, threadID string }

// A storedRow is a row as of its latest upsert.
type storedRow struct {
	*pb.Row
	threadID string
}

func scanRow(row sqlite.Scanner) (stored storedRow, err error) {
	place := new(pb.Row)
	if err := row.Scan(sqlite.Proto(&stored.Row), &stored.threadID, &place.Position, &place.Seq, sqlite.Time(&place.CreatedAt)); err != nil {
		return stored, err
	}
	stored.Position, stored.Seq, stored.CreatedAt = place.GetPosition(), place.GetSeq(), place.GetCreatedAt()
	return stored, nil
}

func rowByID(tx *sqlite.Tx, sessionID, id string) (storedRow, error) {
	return scanRow(tx.QueryRow(selectRows+`WHERE id = ? AND session_id = ? AND body IS NOT NULL`, id, sessionID))
}

func unfinishedRows(tx *sqlite.Tx, sessionID string) ([]storedRow, error) {
	return sqlite.All(tx, scanRow, selectRows+`WHERE session_id = ? AND unfinished ORDER BY position`, sessionID)
}

// foldAppends brings a row's text and seq up to date.
func foldAppends(tx *sqlite.Tx, row *pb.Row) error {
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

func (c *change) nextSeq(sessionID string) (int64, error) {
	c.touched[sessionID] = true
	return sqlite.Value[int64](c.QueryRow(`UPDATE sessions SET seq = seq + 1 WHERE id = ? RETURNING seq`, sessionID))
}

// upsert stores a row whole. Its first seq is its position for good.
func (c *change) upsert(t timeline, row *pb.Row) error {
	if err := c.replace(t, row.GetId(), row); err != nil || row.GetSubagent() == nil {
		return err
	}
	return c.trackThread(t.sessionID, row)
}

// remark adds a notice to a session's own timeline.
func (c *change) remark(r run, text string) error {
	return c.upsert(timeline{sessionID: r.sessionID}, &pb.Row{
		Id: uuid.NewString(), RunId: r.id, State: pb.RowState_ROW_STATE_COMPLETED, Body: &pb.Row_Notice{Notice: &pb.Notice{Text: text}},
	})
}

// remove leaves a tombstone, for watchers that have seen the row.
func (c *change) remove(t timeline, id string) error { return c.replace(t, id, nil) }

func (c *change) replace(t timeline, id string, row *pb.Row) error {
	seq, err := c.nextSeq(t.sessionID)
	if err != nil {
		return err
	}
	if err := c.Exec(`DELETE FROM timeline_appends WHERE row_id = ?`, id); err != nil {
		return err
	}
	createdAt := cmp.Or(row.GetCreatedAt(), timestamppb.Now())
	number, err := sqlite.Value[int64](c.QueryRow(`
		INSERT INTO timeline_rows VALUES (NULL, ?1, ?2, ?3, ?4, ?4, ?5, ?6, ?7)
		ON CONFLICT (id) DO UPDATE SET seq = ?4, unfinished = ?5, body = ?7 RETURNING number`,
		id, t.sessionID, t.threadID, seq, api.Unfinished(row), sqlite.Time(&createdAt), sqlite.Proto(&row)))
	if err != nil {
		return err
	}
	return c.index(number, row)
}

// appendText leaves the row itself alone, so that a reply costs writes in
// proportion to its length.
func (c *change) appendText(t timeline, more *pb.RowAppend) error {
	seq, err := c.nextSeq(t.sessionID)
	if err != nil {
		return err
	}
	return c.Exec(`
		INSERT INTO timeline_appends SELECT session_id, thread_id, ?, id, ? FROM timeline_rows WHERE id = ? AND unfinished`,
		seq, more.GetText(), more.GetRowId())
}

// interruptRows ends the session's unfinished rows that match, and keeps what
// they had streamed.
func (c *change) interruptRows(sessionID string, match func(storedRow) bool) error {
	rows, err := unfinishedRows(c.Tx, sessionID)
	if err != nil {
		return err
	}
	// A subagent's rows first, since ending it ends them too.
	for _, row := range slices.Backward(rows) {
		if !match(row) {
			continue
		}
		if err := foldAppends(c.Tx, row.Row); err != nil {
			return err
		}
		row.State = pb.RowState_ROW_STATE_INTERRUPTED
		if err := c.upsert(timeline{sessionID, row.threadID}, row.Row); err != nil {
			return err
		}
	}
	return nil
}
