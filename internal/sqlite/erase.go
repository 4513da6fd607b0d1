package sqlite

import (
	"context"
	"errors"
	"fmt"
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
		if err := db.execOnWriter(ctx, `PRAGMA foreign_keys = OFF`); err != nil {
			return err
		}
		err := db.makingRoom(ctx, func() error { return transact(ctx, db.writer, change) })
		if restoring := db.execOnWriter(ctx, `PRAGMA foreign_keys = ON`); restoring != nil {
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

// execOnWriter runs a statement outside any transaction. The caller holds the writer.
func (db *DB) execOnWriter(ctx context.Context, statement string) error {
	_, err := db.writer.ExecContext(context.WithoutCancel(ctx), statement)
	return err
}

// emptyLog moves the log's pages into the database, and cuts the log to nothing.
func (db *DB) emptyLog(ctx context.Context, timeout time.Duration) error {
	setTimeout := func(limit time.Duration) error {
		return db.execOnWriter(ctx, fmt.Sprint(`PRAGMA busy_timeout = `, limit.Milliseconds()))
	}
	if err := setTimeout(timeout); err != nil {
		return err
	}
	var busy bool
	err := db.writer.QueryRowContext(context.WithoutCancel(ctx), `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, new(int), new(int))
	if busy {
		err = errInUse
	}
	return errors.Join(err, setTimeout(longWait))
}
