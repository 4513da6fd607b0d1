package store

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/internal/durable"
	"github.com/homebase/homebase/internal/sqlite"
)

// maxErasedAtOnce bounds how long other outputs wait, and the room that the log needs.
const maxErasedAtOnce = 256

// DeleteSession leaves nothing of a session in the folders, the catalogue or its backups.
// The files go first, since that takes no room and gives some. The caller repeats it until
// it succeeds, and nobody reads a deleted session's outputs meanwhile.
func (s *Store) DeleteSession(ctx context.Context, sessionID string) error {
	crashpoint.Before(crashpoint.DeleteArtifacts)
	err := s.db.Erase(ctx, func(tx *sqlite.Tx) error {
		return tx.Exec(`INSERT OR IGNORE INTO deleted_sessions VALUES (?)`, sessionID)
	})
	// Until that is stored new files can come, so the rows wait for the next attempt.
	err = errors.Join(err, s.removeSessionFiles(ctx, sessionID))
	if err != nil {
		return err
	}
	crashpoint.After(crashpoint.DeleteArtifacts)
	if err := s.eraseRows(ctx, sessionID); err != nil {
		return err
	}
	crashpoint.Before(crashpoint.ScrubArtifacts)
	err = s.db.Scrub(ctx)
	crashpoint.After(crashpoint.ScrubArtifacts)
	return errors.Join(err, s.db.EraseFromBackups(ctx, func(tx *sqlite.Tx) error { return eraseAtOnce(tx, sessionID) }))
}

func (s *Store) removeSessionFiles(ctx context.Context, sessionID string) error {
	// A doomed file may be an earlier generation of one of its outputs.
	_, err := s.unlinkListed(ctx, `SELECT file FROM outputs WHERE session_id = ? UNION ALL SELECT file FROM doomed_files`, sessionID)
	if err != nil {
		return err
	}
	// A crash or a lost catalogue leaves files that no row lists.
	prefix := filePrefix(sessionID)
	err = s.removeFiles(func(file fs.DirEntry) bool { return strings.HasPrefix(file.Name(), prefix) })
	if err != nil {
		return err
	}
	s.uploading.Lock()
	defer s.uploading.Unlock()
	if err := s.removeAttachments(sessionID); err != nil {
		return err
	}
	// Or a power cut could bring them back, with no row to find them by.
	err = durable.SyncFolder(s.attachments)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return errors.Join(err, durable.SyncFolder(s.folder))
}

func (s *Store) eraseRows(ctx context.Context, sessionID string) error {
	for _, table := range []string{"outputs", "attachments"} {
		for more := true; more; {
			err := s.db.Erase(ctx, func(tx *sqlite.Tx) error {
				erased, err := sqlite.All(tx, sqlite.Value[int],
					`DELETE FROM `+table+` WHERE rowid IN (SELECT rowid FROM `+table+` WHERE session_id = ? LIMIT ?) RETURNING 1`, sessionID, maxErasedAtOnce)
				more = len(erased) == maxErasedAtOnce
				return err
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// eraseAtOnce is for a backup, whose schema may be from before there were attachments.
func eraseAtOnce(tx *sqlite.Tx, sessionID string) error {
	tables, err := sqlite.All(tx, sqlite.Value[string], `SELECT name FROM sqlite_schema WHERE name IN ('outputs', 'attachments')`)
	if err != nil {
		return err
	}
	for _, table := range tables {
		if err := tx.Exec(`DELETE FROM `+table+` WHERE session_id = ?`, sessionID); err != nil {
			return err
		}
	}
	return nil
}
