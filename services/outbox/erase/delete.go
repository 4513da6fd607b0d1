// Package erase removes deleted sessions from outbox's database, its log and its backups.
package erase

import (
	"context"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/idempotency"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/store"
)

// Delete removes a session, and records that its words have yet to be erased. Its
// messages, turns, runs and rows stay until Sessions, since there may be any number of
// them. So a query for those must first find the session.
func Delete(ctx context.Context, db *store.DB, request *pb.DeleteSessionRequest) (response *pb.DeleteSessionResponse, err error) {
	err = db.WriteWith(ctx, db.SQL.EraseParent, func(tx *store.Tx) error {
		response, err = idempotency.Once(tx.Tx, request, func() (*pb.DeleteSessionResponse, error) {
			return new(pb.DeleteSessionResponse), deleteSession(tx, request.GetAppSessionId())
		})
		return err
	})
	return response, err
}

func deleteSession(tx *store.Tx, id string) error {
	if err := tx.QueryRow(`DELETE FROM sessions WHERE id = ? RETURNING id`, id).Scan(&id); err != nil {
		return store.OrNoSession(err, id)
	}
	tx.Changed(id)
	tx.AddedChore()
	// Open work is looked for across all sessions, so none may stay.
	err := tx.ExecEach([]string{
		`DELETE FROM runs WHERE session_id = ? AND ended_at IS NULL`,
		`DELETE FROM turns WHERE session_id = ? AND open`,
		`UPDATE timeline_rows SET unfinished = 0 WHERE session_id = ? AND unfinished`,
		`DELETE FROM open_outputs WHERE (SELECT session_id FROM timeline_rows WHERE id = row_id) = ?`,
		`DELETE FROM agent_threads WHERE session_id = ?`,
		`INSERT INTO deleted_sessions VALUES (?)`,
	}, id)
	if err != nil {
		return err
	}
	return eraseResponses(tx.Tx, id)
}

// Pending returns the deleted sessions of which something may be left.
func Pending(ctx context.Context, db *store.DB) ([]string, error) {
	return sqlite.Select(ctx, db.SQL, sqlite.Value[string], `SELECT id FROM deleted_sessions`)
}

// Confirm records that nothing of a session is left anywhere.
func Confirm(ctx context.Context, db *store.DB, id string) error {
	defer db.Changes.Notify(id) // Only its deleter waits for this.
	return db.SQL.Erase(ctx, func(tx *sqlite.Tx) error { return tx.Exec(`DELETE FROM deleted_sessions WHERE id = ?`, id) })
}

// eraseResponses drops what idempotency keys hold of a session: the session itself, or one
// of its messages. Either is encoded with its id first, after the bytes 0a 24. A receipt
// is such an id and no more, in 40 bytes, and stays.
func eraseResponses(tx *sqlite.Tx, sessionID string) error {
	return idempotency.Erase(tx, `length(response) > 40 AND (
		instr(response, CAST(?1 AS BLOB)) OR
		(SELECT session_id FROM messages WHERE id = CAST(substr(response, instr(response, x'0a24') + 2, 36) AS TEXT)) = ?1)`, sessionID)
}
