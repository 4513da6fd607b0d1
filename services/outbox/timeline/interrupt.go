package timeline

import (
	"slices"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/outbox/store"
)

// Interrupt ends the session's unfinished rows that match, and keeps what they had
// streamed.
func Interrupt(tx *store.Tx, sessionID string, match func(Row) bool) error {
	rows, err := Unfinished(tx, sessionID)
	if err != nil {
		return err
	}
	// A subagent's rows first, since ending it ends them too.
	for _, row := range slices.Backward(rows) {
		if !match(row) {
			continue
		}
		if err := foldAppends(tx, row.Row); err != nil {
			return err
		}
		row.State = pb.RowState_ROW_STATE_INTERRUPTED
		if err := Put(tx, ID{sessionID, row.ThreadID}, row.Row); err != nil {
			return err
		}
	}
	return nil
}

// InterruptAll ends every unfinished row of every session, and abandons every open output.
func InterruptAll(tx *store.Tx) error {
	sessionIDs, err := tx.Strings(`SELECT DISTINCT session_id FROM timeline_rows WHERE unfinished`)
	if err != nil {
		return err
	}
	for _, sessionID := range sessionIDs {
		if err := Interrupt(tx, sessionID, func(Row) bool { return true }); err != nil {
			return err
		}
	}
	tx.AddedChore()
	return tx.Exec(`UPDATE open_outputs SET abandoned = 1`)
}

// trackThread gives a subagent's row its timeline, whose open rows end with it.
func trackThread(tx *store.Tx, sessionID string, row *pb.Row) error {
	if row.GetSubagent() == nil {
		return nil
	}
	threadID := row.GetSubagent().GetThreadId()
	err := tx.Exec(`INSERT OR IGNORE INTO threads VALUES (?, ?, ?)`, sessionID, threadID, row.GetId())
	if err != nil || api.Unfinished(row) {
		return err
	}
	return Interrupt(tx, sessionID, func(step Row) bool {
		return step.ThreadID == threadID && step.GetState() == pb.RowState_ROW_STATE_OPEN
	})
}
