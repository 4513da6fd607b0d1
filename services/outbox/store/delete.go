package store

import (
	"context"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/idempotency"
	"github.com/homebase/homebase/internal/sqlite"
)

// DeleteSession removes a session, and records that its words have yet to be erased. Its
// messages, runs and rows stay until EraseSessions, since there may be any number of them.
// So a query for those must first find the session.
func (s *Store) DeleteSession(ctx context.Context, request *pb.DeleteSessionRequest) (response *pb.DeleteSessionResponse, err error) {
	err = s.writeWith(ctx, s.db.EraseParent, func(c *change) error {
		response, err = idempotency.Once(c.Tx, request, func() (*pb.DeleteSessionResponse, error) {
			return new(pb.DeleteSessionResponse), c.deleteSession(request.GetAppSessionId())
		})
		return err
	})
	return response, err
}

func (c *change) deleteSession(id string) error {
	if err := c.QueryRow(`DELETE FROM sessions WHERE id = ? RETURNING id`, id).Scan(&id); err != nil {
		return orNoSession(err, id)
	}
	c.touched[id], c.wakesJanitor = true, true
	// Open work is looked for across all sessions, so none may stay.
	err := execEach(c.Tx, id,
		`DELETE FROM runs WHERE session_id = ? AND ended_at IS NULL`,
		`UPDATE timeline_rows SET unfinished = 0 WHERE session_id = ? AND unfinished`,
		`DELETE FROM open_outputs WHERE (SELECT session_id FROM timeline_rows WHERE id = row_id) = ?`,
		`DELETE FROM agent_threads WHERE session_id = ?`,
		`INSERT INTO deleted_sessions VALUES (?)`)
	if err != nil {
		return err
	}
	return eraseResponses(c.Tx, id)
}

func execEach(tx *sqlite.Tx, sessionID string, statements ...string) error {
	for _, statement := range statements {
		if err := tx.Exec(statement, sessionID); err != nil {
			return err
		}
	}
	return nil
}

// DeletedSessions returns the sessions of which something may be left.
func (s *Store) DeletedSessions(ctx context.Context) ([]string, error) {
	return sqlite.Select(ctx, s.db, sqlite.Value[string], `SELECT id FROM deleted_sessions`)
}

// ConfirmDeleted records that nothing of a session is left anywhere.
func (s *Store) ConfirmDeleted(ctx context.Context, id string) error {
	defer s.sessions.Notify(id) // Only its deleter waits for this.
	return s.db.Erase(ctx, func(tx *sqlite.Tx) error { return tx.Exec(`DELETE FROM deleted_sessions WHERE id = ?`, id) })
}

// Reserve sets aside the room that the next deletion needs, should the disk be full by then.
func (s *Store) Reserve() error { return s.db.Reserve() }
