package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"

	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
)

// A Source is where an imported output is kept.
type Source struct {
	Target       *pb.AgentTarget
	Conversation string
}

// LocateOutput fails unless an output belongs to the session. For an artifact it
// returns nil.
func (s *Store) LocateOutput(ctx context.Context, sessionID string, output *pb.CommandOutput) (*Source, error) {
	if pointer := output.GetProtocolOutput(); pointer != nil {
		return s.locateSaved(ctx, sessionID, pointer)
	}
	var owner *string
	err := s.db.QueryRow(ctx, `SELECT (SELECT session_id FROM runs WHERE id = ?) FROM sessions WHERE id = ?`,
		output.GetArtifact().GetRunId(), sessionID).Scan(&owner)
	return nil, checkOwner(sessionID, owner, err)
}

func (s *Store) locateSaved(ctx context.Context, sessionID string, pointer *pb.ProtocolOutput) (*Source, error) {
	var owner *string
	source := &Source{Target: new(pb.AgentTarget)}
	err := s.db.QueryRow(ctx, `
		SELECT t.session_id, coalesce(t.conversation, ''), s.agent, coalesce(p.directory, '')
		FROM sessions s LEFT JOIN profiles p ON (p.agent, p.name) = (s.agent, s.profile) LEFT JOIN agent_threads t ON t.id = ?
		WHERE s.id = ? ORDER BY t.session_id != s.id`, pointer.GetThreadId(), sessionID).
		Scan(&owner, &source.Conversation, &source.Target.Agent, &source.Target.ProfileDirectory)
	return source, checkOwner(sessionID, owner, err)
}

func checkOwner(sessionID string, owner *string, err error) error {
	switch {
	case err != nil:
		return orNoSession(err, sessionID)
	case owner == nil:
		return fault.NotFound.Because(reason.OutputNotFound, "No such output is stored.")
	case *owner != sessionID:
		return fault.Conflict.Because(reason.OutputOfAnotherSession, "This output belongs to another session.")
	default:
		return nil
	}
}

// upsertStep stores a row from agentbridge. Output is reported apart from its
// row, so the row keeps what it had.
func (c *change) upsertStep(t timeline, row *pb.Row) error {
	if api.Output(row) == nil {
		return c.upsert(t, row)
	}
	previous, err := rowByID(c.Tx, t.sessionID, row.GetId())
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	api.SetOutput(row, api.Output(previous.Row))
	if err := c.upsert(t, row); err != nil {
		return err
	}
	return c.trackOutput(row)
}

func (c *change) setOutput(sessionID, rowID string, output *pb.StoredOutput) error {
	row, err := rowByID(c.Tx, sessionID, rowID)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	if previous := api.Output(row.Row); previous.GetArtifact().GetComplete() && output != nil {
		output.Notice = cmp.Or(output.GetNotice(), previous.GetNotice())
	}
	if !proto.Equal(api.Output(row.Row), output) {
		api.SetOutput(row.Row, output)
		if err := c.upsert(timeline{sessionID, row.threadID}, row.Row); err != nil {
			return err
		}
	}
	return c.trackOutput(row.Row)
}

func (c *change) trackOutput(row *pb.Row) error {
	artifact := api.Output(row).GetArtifact()
	if artifact.GetComplete() && api.Output(row).GetNotice() == api.OutputUnavailable {
		// Completing it may have failed too, and then it could never be pruned.
		c.wakesJanitor = true
		return c.Exec(`REPLACE INTO open_outputs VALUES (?, 1)`, row.GetId())
	}
	if artifact != nil && !artifact.GetComplete() || artifact == nil && row.GetCommand() != nil && api.Unfinished(row) {
		return c.Exec(`INSERT OR IGNORE INTO open_outputs (row_id) VALUES (?)`, row.GetId())
	}
	return c.Exec(`DELETE FROM open_outputs WHERE row_id = ?`, row.GetId())
}

// AbandonedOutputs returns the outputs that a dead agentbridge left open.
func (s *Store) AbandonedOutputs(ctx context.Context) ([]*pb.OutputKey, error) {
	return sqlite.Select(ctx, s.db, func(stored sqlite.Scanner) (*pb.OutputKey, error) {
		var row *pb.Row
		key := new(pb.OutputKey)
		err := stored.Scan(&key.SessionId, &key.CommandId, sqlite.Proto(&row))
		key.RunId = row.GetRunId()
		return key, err
	}, `SELECT session_id, id, body FROM open_outputs CROSS JOIN timeline_rows ON id = row_id WHERE abandoned`)
}

// SettleOutput records how an abandoned output ended.
func (s *Store) SettleOutput(ctx context.Context, key *pb.OutputKey, output *pb.StoredOutput) error {
	return s.write(ctx, func(c *change) error {
		if err := c.setOutput(key.GetSessionId(), key.GetCommandId(), output); err != nil {
			return err
		}
		return c.Exec(`DELETE FROM open_outputs WHERE row_id = ?`, key.GetCommandId())
	})
}
