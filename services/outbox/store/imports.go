package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"

	"github.com/google/uuid"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
)

// SessionOf returns the session that has a conversation, or "".
func (s *Store) SessionOf(ctx context.Context, profile *pb.Profile, conversation string) (string, error) {
	return read(ctx, s, func(tx *sqlite.Tx) (string, error) { return sessionOf(tx, profile, conversation) })
}

func sessionOf(tx *sqlite.Tx, profile *pb.Profile, conversation string) (string, error) {
	return sqlite.Value[string](tx.QueryRow(`
		SELECT coalesce(min(s.id), '') FROM agent_threads t JOIN sessions s ON s.id = t.session_id
		WHERE t.id = ? AND s.agent = ? AND s.profile = ?`, conversation, profile.GetAgent(), profile.GetName()))
}

// Adopt returns the session of a conversation, and makes it if there is none.
func (s *Store) Adopt(ctx context.Context, profile *pb.Profile, conversation, title string, setting Setting) (id string, err error) {
	err = s.write(ctx, func(c *change) error {
		if id, err = sessionOf(c.Tx, profile, conversation); err != nil || id != "" {
			return err
		}
		id, err = c.addSession(&pb.CreateSessionRequest{
			Agent: profile.GetAgent(), Profile: cmp.Or(profile.GetName(), DefaultProfile), Title: titleFrom(title),
		}, setting)
		if err != nil {
			return err
		}
		if err := c.bind(id, conversation); err != nil {
			return err
		}
		return c.updateSession(id, `has_history = 1, needs_sync = 1`)
	})
	return id, err
}

// BeginSync returns the ids of all of a session's messages, and has its next run
// wait for a sync of its own. During a run it does nothing, and returns false.
func (s *Store) BeginSync(ctx context.Context, sessionID string) (messageIDs []string, ok bool, err error) {
	err = s.write(ctx, func(c *change) error {
		session, err := liveSession(c.Tx, sessionID)
		if err != nil || session.GetActiveRun() != nil {
			return err
		}
		if messageIDs, err = sqlite.All(c.Tx, sqlite.Value[string], `SELECT id FROM messages WHERE session_id = ?`, sessionID); err != nil {
			return err
		}
		ok = true
		return c.updateSession(sessionID, `needs_sync = 1`)
	})
	return messageIDs, ok, err
}

// AddSaved stores those of a conversation's rows that are new or have changed.
func (s *Store) AddSaved(ctx context.Context, sessionID, conversation string, rows []*pb.SavedRow) error {
	return s.write(ctx, func(c *change) error {
		if _, err := sessionSeq(c.Tx, sessionID); err != nil {
			return err
		}
		claimed := map[string]bool{"": true}
		for _, saved := range rows {
			if err := c.addSaved(timeline{sessionID, saved.GetThreadId()}, saved.GetRow()); err != nil {
				return err
			}
			if threadID := pointerOf(saved.GetRow()).GetThreadId(); !claimed[threadID] {
				claimed[threadID] = true
				if err := c.claimThread(sessionID, threadID, conversation); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (c *change) addSaved(t timeline, row *pb.Row) error {
	// A copy of the conversation, under another profile, has the same ids.
	row.Id = uuid.NewSHA1(uuid.Nil, []byte(t.sessionID+"/"+row.GetId())).String()
	settled, err := sqlite.Value[bool](c.QueryRow(`SELECT body IS NULL OR body = ? FROM timeline_rows WHERE id = ?`, sqlite.Proto(&row), row.GetId()))
	if settled || err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	return c.upsert(t, row)
}

func pointerOf(row *pb.Row) *pb.ProtocolOutput {
	return cmp.Or(row.GetCommand().GetCommandOutput(), row.GetFileChange().GetCommandOutput(), row.GetToolCall().GetCommandOutput()).GetProtocolOutput()
}
