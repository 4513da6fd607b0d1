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
	"regexp"

	"github.com/homebase/homebase/internal/durable"
)

// keptBackups is how many copies of one database there may be.
const keptBackups = 2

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
			kept++
			if kept > keptBackups {
				_ = removeBackup(named(version)) // The next backup tries again.
			}
		}
	}
	return durable.SyncFolder(folder)
}

// EraseFromBackups makes a change to each copy from before a migration, and scrubs it. The
// change must suit every version of the schema. A copy that cannot be changed, for want
// of room say, is removed.
func (db *DB) EraseFromBackups(ctx context.Context, change func(*Tx) error) error {
	db.scrubbing.Lock()
	defer db.scrubbing.Unlock()
	folder := backupFolder(db.path)
	files, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	isBackup := regexp.MustCompile(`^` + regexp.QuoteMeta(filepath.Base(db.path)) + `\.\d+$`).MatchString
	for _, file := range files {
		if !isBackup(file.Name()) {
			continue
		}
		path := filepath.Join(folder, file.Name())
		err := eraseFromBackup(ctx, path, change)
		if err != nil && ctx.Err() == nil && !errors.Is(err, errInUse) {
			slog.WarnContext(ctx, "removing a backup from which nothing could be erased", "path", path, "error", err)
			err = removeBackup(path)
		}
		if err != nil {
			return fmt.Errorf("erase from %s: %w", path, err)
		}
	}
	return removeBackup(filepath.Join(folder, filepath.Base(db.path)+".partial"))
}

func eraseFromBackup(ctx context.Context, path string, change func(*Tx) error) error {
	backup, err := connect(ctx, path)
	if err != nil {
		return err
	}
	err = backup.Write(ctx, change)
	if err == nil {
		err = backup.Scrub(ctx)
	}
	return errors.Join(err, backup.disconnect())
}

// removeBackup removes the database last, so that a crash leaves no log without one.
func removeBackup(path string) error {
	for _, name := range []string{path + logSuffix, path + indexSuffix, path} {
		if err := os.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
