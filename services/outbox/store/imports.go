package store

import (
	"cmp"
	"context"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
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

// RequireSync has a session's next run wait for a sync. A message that was ready is
// ready anew, with NeedsSync set.
func (s *Store) RequireSync(ctx context.Context, sessionID string) error {
	return s.write(ctx, func(c *change) error {
		c.wakesDrain = true
		return c.updateSession(sessionID, `needs_sync = 1`)
	})
}

// AddSaved stores those of a conversation's rows that are new or have changed.
func (s *Store) AddSaved(ctx context.Context, sessionID, conversation string, rows []*pb.SavedRow) error {
	ids := make([]string, len(rows))
	for i, saved := range rows {
		// A copy of the conversation, under another profile, has the same ids.
		ids[i] = uuid.NewSHA1(uuid.Nil, []byte(sessionID+"/"+saved.GetRow().GetId())).String()
		saved.GetRow().Id = ids[i]
	}
	return s.write(ctx, func(c *change) error {
		stored, err := bodiesOf(c.Tx, ids)
		if err != nil {
			return err
		}
		var added []*pb.SavedRow
		for _, saved := range rows {
			row := saved.GetRow()
			if previous, known := stored[row.GetId()]; !known {
				added = append(added, saved)
			} else if previous != nil && !proto.Equal(previous, row) {
				if err := c.upsert(timeline{sessionID, saved.GetThreadId()}, row); err != nil {
					return err
				}
			}
		}
		return c.insertSaved(sessionID, conversation, added)
	})
}

// bodiesOf has nil for a row that has been removed.
func bodiesOf(tx *sqlite.Tx, ids []string) (map[string]*pb.Row, error) {
	bodies := map[string]*pb.Row{}
	_, err := sqlite.All(tx, func(stored sqlite.Scanner) (id string, err error) {
		var row *pb.Row
		err = stored.Scan(&id, sqlite.Proto(&row))
		bodies[id] = row
		return id, err
	}, `SELECT r.id, body FROM json_each(?) CROSS JOIN timeline_rows r ON r.id = value`, sqlite.List(&ids))
	return bodies, err
}

// insertSaved is upsert for many rows that are new and finished. It is several times
// faster, mostly because the search index writes a segment for each statement.
func (c *change) insertSaved(sessionID, conversation string, rows []*pb.SavedRow) error {
	seq, err := sessionSeq(c.Tx, sessionID)
	if err != nil || len(rows) == 0 {
		return err
	}
	var spoken [][2]string
	for _, saved := range rows {
		row := saved.GetRow()
		seq++
		err := c.Exec(`INSERT OR IGNORE INTO timeline_rows VALUES (NULL, ?1, ?2, ?3, ?4, ?4, 0, ?5, ?6)`,
			row.GetId(), sessionID, saved.GetThreadId(), seq, sqlite.Time(&row.CreatedAt), sqlite.Proto(&row))
		if err != nil {
			return err
		}
		if err := c.adoptThread(sessionID, conversation, row); err != nil {
			return err
		}
		if text := cmp.Or(row.GetUserMessage().GetText(), row.GetAgentMessage().GetText()); text != "" {
			spoken = append(spoken, [2]string{row.GetId(), text})
		}
	}
	if err := c.indexAll(spoken); err != nil {
		return err
	}
	return c.updateSession(sessionID, `seq = ?`, seq)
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
