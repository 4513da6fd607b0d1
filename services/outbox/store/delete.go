package store

import (
	"context"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
)

// DeleteSession removes a session, and records that other services have yet to.
func (s *Store) DeleteSession(ctx context.Context, request *pb.DeleteSessionRequest) (*pb.DeleteSessionResponse, error) {
	return writeOnce(ctx, s, request, func(c *change) (*pb.DeleteSessionResponse, error) {
		id := request.GetAppSessionId()
		if err := c.QueryRow(`DELETE FROM sessions WHERE id = ? RETURNING id`, id).Scan(&id); err != nil {
			return nil, orNoSession(err, id)
		}
		c.touched[id], c.wakesJanitor = true, true
		return new(pb.DeleteSessionResponse), c.Exec(`INSERT INTO deleted_sessions VALUES (?)`, id)
	})
}

// DeletedSessions returns the sessions that other services have yet to forget.
func (s *Store) DeletedSessions(ctx context.Context) ([]string, error) {
	return sqlite.Select(ctx, s.db, sqlite.Value[string], `SELECT id FROM deleted_sessions`)
}

// ConfirmDeleted records that nothing of a session is left anywhere.
func (s *Store) ConfirmDeleted(ctx context.Context, id string) error {
	defer s.sessions.Notify(id) // Only its deleter waits for this.
	return s.write(ctx, func(c *change) error { return c.Exec(`DELETE FROM deleted_sessions WHERE id = ?`, id) })
}
