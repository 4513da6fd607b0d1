package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/homebase/homebase/internal/durable"
)

// keptBackups is how many copies of one database there may be.
const keptBackups = 2

// Every release looks for its version in this table, so its name and shape are fixed.
const createVersions = `
	CREATE TABLE IF NOT EXISTS goose_db_version (
		id INTEGER PRIMARY KEY AUTOINCREMENT, version_id INTEGER NOT NULL, is_applied INTEGER NOT NULL, tstamp TIMESTAMP DEFAULT (datetime('now')))`

// migrations lists the scripts in order. A version is a number of them.
func migrations(schema fs.FS) []string {
	names, _ := fs.Glob(schema, "migrations/*.sql") // The pattern is sound.
	return names
}

func storedVersion(tx *Tx) (int, error) {
	if tables, err := Value[int](tx.QueryRow(`SELECT count(*) FROM sqlite_schema`)); tables == 0 {
		return 0, err
	}
	return Value[int](tx.QueryRow(`SELECT coalesce(max(version_id), 0) FROM goose_db_version`))
}

func (db *DB) upgrade(ctx context.Context, schema fs.FS) error {
	if err := db.Write(ctx, func(tx *Tx) error { return migrate(tx, schema) }); err != nil {
		return err
	}
	// Nobody waits for the writer yet. If this fails, the first scrub does it.
	if err := db.rewriteOnce(ctx); err != nil {
		slog.WarnContext(ctx, "could not rewrite a database after its migration", "path", db.path, "error", err)
	}
	return nil
}

// migrate applies all that is missing in one transaction, so a failure leaves a
// database that the previous version still opens.
func migrate(tx *Tx, schema fs.FS) error {
	if err := tx.Exec(createVersions); err != nil {
		return err
	}
	version, err := storedVersion(tx) // Another process may have been quicker.
	if err != nil {
		return err
	}
	isNew := version == 0
	for names := migrations(schema); version < len(names); version++ {
		script, err := fs.ReadFile(schema, names[version])
		if err == nil {
			err = tx.Exec(string(script))
		}
		if err == nil {
			err = tx.Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (?, 1)`, version+1)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", names[version], err)
		}
	}
	if isNew {
		return tx.Exec(markZeroed)
	}
	return nil
}

func backupFolder(path string) string { return filepath.Join(filepath.Dir(path), "backups") }

// backUp copies one snapshot to backups/NAME.VERSION, and drops the oldest copies.
func backUp(ctx context.Context, source *sql.DB, path string, version int) error {
	folder := backupFolder(path)
	named := func(suffix any) string { return filepath.Join(folder, fmt.Sprint(filepath.Base(path), ".", suffix)) }
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	partial, err := os.OpenFile(named("partial"), os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	if err := errors.Join(copyPages(ctx, source, partial.Name()), partial.Sync(), partial.Close()); err != nil {
		return err
	}
	// An older copy of this name may have a log, which would be taken for the new one's.
	if err := removeBackup(named(version)); err != nil {
		return err
	}
	if err := os.Rename(partial.Name(), named(version)); err != nil {
		return err
	}
	for kept := 0; version > 0; version-- {
		if _, err := os.Stat(named(version)); err == nil {
			if kept++; kept > keptBackups {
				_ = removeBackup(named(version)) // The next backup tries again.
			}
		}
	}
	return durable.SyncFolder(folder)
}
