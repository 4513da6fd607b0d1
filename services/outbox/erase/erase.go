package erase

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/timeline"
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
	{"timeline_rows", `coalesce(length(body), 0)`, fmt.Sprint(`number / `, timeline.RowsPerPart)},
	{"messages", `octet_length(text)`, `0`},
	{"turns", `length(body)`, `0`},
	{"runs", `0`, `0`},
}

// Sessions leaves nothing of deleted sessions in the database, its log or its
// backups. If it is cut off, the next call goes on from there.
func Sessions(ctx context.Context, db *sqlite.DB, ids []string) error {
	err := eraseRows(ctx, db, ids)
	if err == nil {
		crashpoint.Before(crashpoint.ScrubSessions)
		err = db.Scrub(ctx)
		crashpoint.After(crashpoint.ScrubSessions)
	}
	// Also after a failure, since on a full disk a backup is removed and gives room.
	return errors.Join(err, db.EraseFromBackups(ctx, func(tx *sqlite.Tx) error { return eraseAtOnce(tx, ids) }))
}

func eraseRows(ctx context.Context, db *sqlite.DB, ids []string) error {
	for _, id := range ids {
		for _, table := range sessionTables {
			for more := true; more; {
				crashpoint.Before(crashpoint.EraseRows)
				err := db.Erase(ctx, func(tx *sqlite.Tx) (err error) {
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
	return db.Erase(ctx, timeline.MergeIndex)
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
	var size int64
	for _, e := range entries {
		if len(batch) == maxBatchRows || size >= maxBatchBytes || e.part != entries[0].part {
			break
		}
		batch = append(batch, e.number)
		size += e.size
	}
	if err := tx.Exec(`DELETE FROM `+t.name+` WHERE rowid IN (SELECT value FROM json_each(?))`, sqlite.List(&batch)); err != nil {
		return false, err
	}
	more = len(batch) < len(entries)
	if more && entries[len(batch)].part != entries[0].part {
		err = timeline.MergeIndex(tx)
	}
	return more, err
}

// eraseAtOnce is for a backup, which nobody waits for and which may have any earlier schema.
func eraseAtOnce(tx *sqlite.Tx, ids []string) error {
	present, err := sqlite.All(tx, sqlite.Value[string], `SELECT name FROM sqlite_schema`)
	if err != nil {
		return err
	}
	for _, id := range ids {
		if err := eraseResponses(tx, id); err != nil {
			return err
		}
		if err := tx.Exec(`DELETE FROM sessions WHERE id = ?`, id); err != nil {
			return err
		}
		// If it was deleted before the backup was made, there is nothing to cascade from.
		for _, table := range sessionTables {
			if !slices.Contains(present, table.name) {
				continue
			}
			if err := tx.Exec(`DELETE FROM `+table.name+` WHERE session_id = ?`, id); err != nil {
				return err
			}
		}
	}
	return timeline.MergeIndex(tx)
}
