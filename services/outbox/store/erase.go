package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/internal/idempotency"
	"github.com/homebase/homebase/internal/sqlite"
)

// A batch is what one transaction erases. Other sessions wait for it, and on a full disk
// the pages that it changes must fit in the reserve.
const (
	maxBatchRows  = 512
	maxBatchBytes = 1 << 20
)

// A sessionTable has rows that outlast their session until they are erased.
type sessionTable struct {
	name string
	// size is a row's bytes, and part is its part of the search index.
	size, part string
}

var sessionTables = []sessionTable{
	{"timeline_rows", `coalesce(length(body), 0)`, fmt.Sprint(`number / `, rowsPerPart)},
	{"messages", `octet_length(text)`, `0`},
	{"runs", `0`, `0`},
}

// EraseSessions leaves nothing of deleted sessions in the database, its log or its
// backups. If it is cut off, the next call goes on from there.
func (s *Store) EraseSessions(ctx context.Context, ids []string) error {
	err := s.eraseRows(ctx, ids)
	if err == nil {
		crashpoint.Before(crashpoint.ScrubSessions)
		err = s.db.Scrub(ctx)
		crashpoint.After(crashpoint.ScrubSessions)
	}
	// Also after a failure, since on a full disk a backup is removed and gives room.
	return errors.Join(err, s.db.EraseFromBackups(ctx, func(tx *sqlite.Tx) error { return eraseAtOnce(tx, ids) }))
}

func (s *Store) eraseRows(ctx context.Context, ids []string) error {
	for _, id := range ids {
		for _, table := range sessionTables {
			for more := true; more; {
				crashpoint.Before(crashpoint.EraseRows)
				err := s.db.Erase(ctx, func(tx *sqlite.Tx) (err error) {
					more, err = table.eraseBatch(tx, id)
					return err
				})
				if err != nil {
					return fmt.Errorf("erase the %s of session %s: %w", table.name, id, err)
				}
				crashpoint.After(crashpoint.EraseRows)
			}
		}
	}
	return s.db.Erase(ctx, mergeIndex)
}

// eraseBatch stays within one part of the search index, and merges the part as it leaves it.
func (t sessionTable) eraseBatch(tx *sqlite.Tx, sessionID string) (more bool, _ error) {
	type entry struct{ number, size, part int64 }
	entries, err := sqlite.All(tx, func(row sqlite.Scanner) (e entry, err error) {
		err = row.Scan(&e.number, &e.size, &e.part)
		return e, err
	}, fmt.Sprintf(`SELECT rowid, %s, %s FROM %s WHERE session_id = ? LIMIT %d`, t.size, t.part, t.name, maxBatchRows+1), sessionID)
	if err != nil || len(entries) == 0 {
		return false, err
	}
	var batch []int64
	var bytes int64
	for _, e := range entries {
		if len(batch) == maxBatchRows || bytes >= maxBatchBytes || e.part != entries[0].part {
			break
		}
		batch, bytes = append(batch, e.number), bytes+e.size
	}
	if err := tx.Exec(`DELETE FROM `+t.name+` WHERE rowid IN (SELECT value FROM json_each(?))`, sqlite.List(&batch)); err != nil {
		return false, err
	}
	more = len(batch) < len(entries)
	if more && entries[len(batch)].part != entries[0].part {
		err = mergeIndex(tx)
	}
	return more, err
}

// eraseAtOnce is for a backup, which nobody waits for and which may have any earlier schema.
func eraseAtOnce(tx *sqlite.Tx, ids []string) error {
	for _, id := range ids {
		if err := eraseResponses(tx, id); err != nil {
			return err
		}
		if err := tx.Exec(`DELETE FROM sessions WHERE id = ?`, id); err != nil {
			return err
		}
		// If it was deleted before the backup was made, there is nothing to cascade from.
		for _, table := range sessionTables {
			if err := tx.Exec(`DELETE FROM `+table.name+` WHERE session_id = ?`, id); err != nil {
				return err
			}
		}
	}
	return mergeIndex(tx)
}

// eraseResponses drops what idempotency keys hold of a session: the session itself, or one
// of its messages. Either is encoded with its id first, after the bytes 0a 24. A receipt
// is such an id and no more, in 40 bytes, and stays.
func eraseResponses(tx *sqlite.Tx, sessionID string) error {
	return idempotency.Erase(tx, `length(response) > 40 AND (
		instr(response, CAST(?1 AS BLOB)) OR
		(SELECT session_id FROM messages WHERE id = CAST(substr(response, instr(response, x'0a24') + 2, 36) AS TEXT)) = ?1)`, sessionID)
}
