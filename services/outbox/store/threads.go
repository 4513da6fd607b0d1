package store

import (
	"context"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/sqlite"
)

// Threads returns the rows of a session's subagents.
func (s *Store) Threads(ctx context.Context, sessionID string) ([]*pb.Row, error) {
	return read(ctx, s, func(tx *sqlite.Tx) (rows []*pb.Row, err error) {
		if _, err := sessionSeq(tx, sessionID); err != nil {
			return nil, err
		}
		stored, err := sqlite.All(tx, scanRow, selectRows+`
			WHERE id IN (SELECT row_id FROM threads WHERE session_id = ?) AND body IS NOT NULL ORDER BY position`, sessionID)
		for _, row := range stored {
			rows = append(rows, row.Row)
		}
		return rows, err
	})
}

// timelineSeq is sessionSeq for a timeline, which must exist.
func timelineSeq(tx *sqlite.Tx, t timeline) (int64, error) {
	seq, err := sessionSeq(tx, t.sessionID)
	if err != nil || t.threadID == "" {
		return seq, err
	}
	_, err = sqlite.Value[bool](tx.QueryRow(`SELECT 1 FROM threads WHERE session_id = ? AND id = ?`, t.sessionID, t.threadID))
	return seq, orNotFound(err, reason.ThreadNotFound, "thread", t.threadID+" in this session")
}

// trackThread does for a subagent's timeline what a run does for the session's.
func (c *change) trackThread(sessionID string, row *pb.Row) error {
	t := timeline{sessionID, row.GetSubagent().GetThreadId()}
	if err := c.Exec(`INSERT OR IGNORE INTO threads VALUES (?, ?, ?)`, sessionID, t.threadID, row.GetId()); err != nil || api.Unfinished(row) {
		return err
	}
	return c.interruptRows(sessionID, func(step storedRow) bool {
		return step.threadID == t.threadID && step.GetState() == pb.RowState_ROW_STATE_OPEN
	})
}
