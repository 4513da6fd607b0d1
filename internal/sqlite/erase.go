package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"time"
)

// How long a checkpoint waits for readers. Every other write waits meanwhile.
const (
	shortWait = 200 * time.Millisecond
	longWait  = 5 * time.Second
)

var errInUse = errors.New("a reader or another program is using the log")

// Erase is Write for a change that deletes, and so must work on a full disk. The change
// may run more than once. What it deletes stays in the files until Scrub.
func (db *DB) Erase(ctx context.Context, change func(*Tx) error) error {
	return db.withWriter(ctx, func() error {
		return db.makingRoom(ctx, func() error { return transact(ctx, db.writer, change) })
	})
}

// EraseParent is Erase with foreign keys off. It deletes a row without the many that
// refer to it, which the caller then erases a few at a time.
func (db *DB) EraseParent(ctx context.Context, change func(*Tx) error) error {
	return db.withWriter(ctx, func() error {
		if err := db.exec(ctx, `PRAGMA foreign_keys = OFF`); err != nil {
			return err
		}
		err := db.makingRoom(ctx, func() error { return transact(ctx, db.writer, change) })
		if restoring := db.exec(ctx, `PRAGMA foreign_keys = ON`); restoring != nil {
			return errors.Join(err, restoring, db.reconnect(ctx))
		}
		return err
	})
}

// makingRoom repeats a write that met a full disk, with the room of the reserve and the log.
func (db *DB) makingRoom(ctx context.Context, write func() error) error {
	if err := write(); !outOfSpace(err) {
		return err
	}
	releaseReserve(db.path)
	_ = db.emptyLog(ctx, longWait) // The reserve may be enough.
	return write()
}

func (db *DB) exec(ctx context.Context, statement string) error {
	_, err := db.writer.ExecContext(context.WithoutCancel(ctx), statement)
	return err
}

// emptyLog moves the log's pages into the database, and cuts the log to nothing.
func (db *DB) emptyLog(ctx context.Context, patience time.Duration) error {
	wait := func(limit time.Duration) error {
		return db.exec(ctx, fmt.Sprint(`PRAGMA busy_timeout = `, limit.Milliseconds()))
	}
	if err := wait(patience); err != nil {
		return err
	}
	var busy bool
	err := db.writer.QueryRowContext(context.WithoutCancel(ctx), `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, new(int), new(int))
	if busy {
		err = errInUse
	}
	return errors.Join(err, wait(longWait))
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
	if err = backup.Write(ctx, change); err == nil {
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
