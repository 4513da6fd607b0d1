package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
)

var (
	errNotFound       = fault.NotFound.Because(reason.OutputNotFound, "No such output is stored.")
	errSessionDeleted = fault.Rejected.Because(reason.SessionDeleted, "The session has been deleted.")
)

const selectEntry = `
	SELECT session_id, run_id, command_id, title, file, o.byte_length, o.generation, source_incomplete, source_byte_length, ends_length,
	       is_aggregate, notice, completed_at, pruned, coalesce(byte_offset, 0), coalesce(p.byte_length, 0), coalesce(p.generation, 0), sha256
	FROM outputs o LEFT JOIN pending_appends p USING (file) `

// An entry is an output's row in the catalogue. It is new while it has no file, and then open:
// it grows, or starts over as the next generation. Once complete it never changes, but for
// being pruned.
type entry struct {
	key              *pb.OutputKey
	title            string
	file             string // empty until the first bytes, or the end
	length           int64  // how much of the file counts
	generation       int64
	sourceIncomplete bool
	sourceLength     *int64
	endsLength       *int64 // of the file with the agent's own copy, if there is one
	isAggregate      bool   // the output is itself the agent's copy
	notice           string // names the limit that it has met
	completedAt      *int64
	pruned           bool

	pending *pendingAppend // announced, and not yet confirmed
}

type pendingAppend struct {
	offset, length, generation int64
	digest                     []byte
}

func (e *entry) complete() bool { return e.completedAt != nil }

func (e *entry) hasEnds() bool { return e.endsLength != nil || e.isAggregate && e.sourceIncomplete }

func (e *entry) stored() *pb.StoredOutput {
	return &pb.StoredOutput{Notice: e.notice, Artifact: &pb.Artifact{
		RunId: e.key.GetRunId(), CommandId: e.key.GetCommandId(), ByteLength: e.length, Generation: e.generation,
		Complete: e.complete(), SourceIncomplete: e.sourceIncomplete, SourceByteLength: e.sourceLength, HasEnds: e.hasEnds(),
	}}
}

func scanEntry(row sqlite.Scanner) (*entry, error) {
	e := &entry{key: new(pb.OutputKey)}
	var pending pendingAppend
	err := row.Scan(&e.key.SessionId, &e.key.RunId, &e.key.CommandId, &e.title, &e.file, &e.length, &e.generation, &e.sourceIncomplete, &e.sourceLength, &e.endsLength,
		&e.isAggregate, &e.notice, &e.completedAt, &e.pruned, &pending.offset, &pending.length, &pending.generation, &pending.digest)
	if pending.digest != nil {
		e.pending = &pending
	}
	return e, err
}

// load returns an entry with no file if the output has not begun.
func (s *Store) load(ctx context.Context, key *pb.OutputKey) (*entry, error) {
	e, err := scanEntry(s.db.QueryRow(ctx, selectEntry+`WHERE run_id = ? AND command_id = ?`, key.GetRunId(), key.GetCommandId()))
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return &entry{key: key, title: key.GetTitle()}, nil
	case err != nil:
		return nil, fmt.Errorf("look up an output: %w", err)
	case e.key.GetSessionId() != key.GetSessionId():
		return nil, errNotFound
	default:
		return e, nil
	}
}

// save stores an entry as it is now, in one flush. A file that it had before and
// has no longer goes into doomed_files, to be removed.
func (s *Store) save(ctx context.Context, e *entry) error {
	key := e.key
	return s.db.Write(ctx, func(tx *sqlite.Tx) error {
		if err := refuseDeleted(tx, key.GetSessionId()); err != nil {
			return err
		}
		err := tx.Exec(`INSERT INTO doomed_files SELECT file FROM outputs WHERE run_id = ? AND command_id = ? AND file != ?`,
			key.GetRunId(), key.GetCommandId(), e.file)
		if err != nil {
			return err
		}
		// Replacing the row also deletes its pending append.
		err = tx.Exec(`REPLACE INTO outputs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			key.GetRunId(), key.GetCommandId(), key.GetSessionId(), e.file, e.length, e.generation,
			e.sourceIncomplete, e.sourceLength, e.endsLength, e.isAggregate, e.notice, e.completedAt, e.pruned, e.title)
		if p := e.pending; err == nil && p != nil {
			err = tx.Exec(`INSERT INTO pending_appends VALUES (?, ?, ?, ?, ?)`, e.file, p.offset, p.length, p.generation, p.digest)
		}
		return err
	})
}

func refuseDeleted(tx *sqlite.Tx, sessionID string) error {
	deleted, err := sqlite.Value[bool](tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM deleted_sessions WHERE session_id = ?)`, sessionID))
	if deleted {
		return errSessionDeleted
	}
	return err
}

// Latest returns a session's outputs, those that changed last first.
func (s *Store) Latest(ctx context.Context, request *pb.ListArtifactsRequest) (artifacts []*pb.TitledArtifact, err error) {
	// Each save gives a row the highest rowid.
	entries, err := sqlite.Select(ctx, s.db, scanEntry,
		selectEntry+`WHERE session_id = ?1 AND substr(command_id, 1, length(?2)) = ?2 AND NOT pruned ORDER BY o.rowid DESC LIMIT ?3`,
		request.GetSessionId(), request.GetIdPrefix(), request.GetLimit())
	for _, e := range entries {
		artifacts = append(artifacts, &pb.TitledArtifact{Title: e.title, Artifact: e.stored().GetArtifact()})
	}
	return artifacts, err
}
