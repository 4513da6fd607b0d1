package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
)

// SessionOf returns the session that has a conversation, or "".
func (s *Store) SessionOf(ctx context.Context, profile *pb.Profile, conversation string) (string, error) {
	return sqlite.Value[string](s.db.QueryRow(ctx, `
		SELECT coalesce(min(s.id), '') FROM agent_threads t JOIN sessions s ON s.id = t.session_id
		WHERE t.id = ? AND t.id = t.conversation AND s.agent = ? AND s.profile = ?`, conversation, profile.GetAgent(), profile.GetName()))
}

// Adopt makes the session of a conversation that has none.
func (s *Store) Adopt(ctx context.Context, profile *pb.Profile, conversation, title string, setting Setting) (id string, err error) {
	err = s.write(ctx, func(c *change) error {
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

// OwnWork is what a conversation has from Homebase, and so a timeline has already.
type OwnWork struct {
	MessageIDs []string
	// Unsigned are the runs that may have left no id of ours in the conversation: slash
	// commands, and those that the agent began.
	Unsigned []Period
}

// A Period is when a run went on.
type Period struct{ From, To *timestamppb.Timestamp }

// BeginSync returns a session's own work, and has its next run wait for a sync of its
// own. During a run it does nothing, and returns nil.
func (s *Store) BeginSync(ctx context.Context, sessionID string) (own *OwnWork, err error) {
	err = s.write(ctx, func(c *change) error {
		session, err := liveSession(c.Tx, sessionID)
		if err != nil || session.GetActiveRun() != nil {
			return err
		}
		own = new(OwnWork)
		if own.MessageIDs, err = sqlite.All(c.Tx, sqlite.Value[string], `SELECT id FROM messages WHERE session_id = ?`, sessionID); err != nil {
			return err
		}
		own.Unsigned, err = sqlite.All(c.Tx, func(row sqlite.Scanner) (p Period, err error) {
			err = row.Scan(sqlite.Time(&p.From), sqlite.Time(&p.To))
			return p, err
		}, `SELECT started_at, ended_at FROM runs r LEFT JOIN messages m ON m.id = r.message_id
		    WHERE r.session_id = ? AND (m.id IS NULL OR ltrim(m.text, char(9, 10, 13, 32)) LIKE '/%')`, sessionID)
		if err != nil {
			return err
		}
		return c.updateSession(sessionID, `needs_sync = 1`)
	})
	return own, err
}

// AddSaved stores those of a conversation's rows that are new or have changed. It does
// for all at once what upsert does for one, which is several times faster: the search
// index writes a segment for each statement.
func (s *Store) AddSaved(ctx context.Context, sessionID, conversation string, rows []*pb.SavedRow) error {
	return s.write(ctx, func(c *change) error {
		before, err := sessionSeq(c.Tx, sessionID)
		if err != nil {
			return err
		}
		seq, spoken := before, [][2]any{}
		for _, saved := range rows {
			row := saved.GetRow()
			// A copy of the conversation, under another profile, has the same ids.
			row.Id = uuid.NewSHA1(uuid.Nil, []byte(sessionID+"/"+row.GetId())).String()
			number, err := sqlite.Value[int64](c.QueryRow(`
				INSERT INTO timeline_rows VALUES (NULL, ?1, ?2, ?3, ?4, ?4, 0, ?5, ?6)
				ON CONFLICT (id) DO UPDATE SET seq = ?4, body = ?6 WHERE body != ?6 RETURNING number`,
				row.GetId(), sessionID, saved.GetThreadId(), seq+1, sqlite.Time(&row.CreatedAt), sqlite.Proto(&row)))
			if errors.Is(err, sql.ErrNoRows) {
				continue // It is stored as it is, or has been removed.
			} else if err != nil {
				return err
			}
			seq++
			if text := cmp.Or(row.GetUserMessage().GetText(), row.GetAgentMessage().GetText()); text != "" {
				spoken = append(spoken, [2]any{number, text})
			}
			if err := c.adoptThread(sessionID, conversation, row); err != nil {
				return err
			}
		}
		if seq == before {
			return nil
		}
		err = c.Exec(`REPLACE INTO spoken (docid, text) SELECT value ->> 0, value ->> 1 FROM json_each(?)`, sqlite.List(&spoken))
		if err != nil {
			return err
		}
		return c.updateSession(sessionID, `seq = ?`, seq)
	})
}

// adoptThread gives a session the timeline and the outputs of a row's subagent, if any.
func (c *change) adoptThread(sessionID, conversation string, row *pb.Row) error {
	if row.GetSubagent() == nil {
		return nil
	}
	if err := c.claimThread(sessionID, row.GetSubagent().GetThreadId(), conversation); err != nil {
		return err
	}
	return c.trackThread(sessionID, row)
}
