// Package sqlite opens a service's database: checked, migrated and fully synced,
// with one writer and a few readers.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/homebase/homebase/internal/fault"
)

const (
	commonOptions = "_journal_mode=WAL&_synchronous=FULL&_foreign_keys=on&_busy_timeout=5000&_stmt_cache_size=64"
	maxReaders    = 4
)

// A DB is an open database. Once it has met damage, it writes no more.
type DB struct {
	path            string
	writer, readers *sql.DB
	damage          atomic.Pointer[fault.Error]
}

// Open opens or creates a database, and applies the migrations in the folder
// "migrations" of schema. One that is damaged or too new is left as it is.
func Open(ctx context.Context, path string, schema fs.FS) (*DB, error) {
	if err := createIfMissing(ctx, path); err != nil {
		return nil, fmt.Errorf("create %s: %w", path, err)
	}
	version, err := prepare(ctx, path, schema)
	if err != nil {
		return nil, err
	}
	db := &DB{path: path, writer: pool(path, commonOptions+"&_txlock=immediate", 1), readers: pool(path, commonOptions+"&_query_only=on", maxReaders)}
	if version < len(migrations(schema)) {
		if err := db.Write(ctx, func(tx *Tx) error { return migrate(tx, schema) }); err != nil {
			return nil, errors.Join(fmt.Errorf("%s could not be migrated, and was left as it is: %w", path, err), db.Close())
		}
	}
	if err := db.writer.PingContext(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), db.Close())
	}
	stampOf(path).open()
	return db, nil
}

// createIfMissing names a new database only once it has a header, so that an empty
// file is never one that a crash left, but one that has lost its content.
func createIfMissing(ctx context.Context, path string) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) || hasLog(path) {
		return nil
	}
	fresh, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+"-new")
	if err != nil {
		return err
	}
	defer os.Remove(fresh.Name())
	conns := pool(fresh.Name(), "_journal_mode=WAL&_synchronous=OFF", 1)
	if err := errors.Join(conns.PingContext(ctx), conns.Close(), fresh.Sync(), fresh.Close()); err != nil {
		return err
	}
	// Unlike a rename, it yields to another process that was quicker.
	if err := os.Link(fresh.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func pool(path, options string, size int) *sql.DB {
	name := url.URL{Scheme: "file", Path: path, RawQuery: options}
	conns, _ := sql.Open("sqlite3", name.String()) // It fails only for an unknown driver.
	conns.SetMaxOpenConns(size)
	conns.SetMaxIdleConns(size)
	return conns
}

// Close closes the database.
func (db *DB) Close() error {
	if db.damage.Load() != nil {
		return nil // Closing would fold the log into the damaged file.
	}
	defer stampOf(db.path).close()
	return errors.Join(db.readers.Close(), db.writer.Close())
}

// Write runs change in a transaction that is on disk when Write returns nil.
func (db *DB) Write(ctx context.Context, change func(*Tx) error) error {
	if damage := db.damage.Load(); damage != nil {
		return damage
	}
	err := transact(ctx, db.writer, change)
	if outOfSpace(err) {
		return fault.Internal.Because("DISK_FULL", "The disk is full, so nothing was stored. Free some space and try again.")
	}
	return db.noteDamage(err)
}

// Read runs view on one snapshot. It never waits for a writer.
func (db *DB) Read(ctx context.Context, view func(*Tx) error) error {
	return db.noteDamage(transact(ctx, db.readers, view))
}

// QueryRow is Read for a single query, without the cost of a transaction.
func (db *DB) QueryRow(ctx context.Context, query string, args ...any) Scanner {
	return watchedRow{db, db.readers.QueryRowContext(context.WithoutCancel(ctx), query, args...)}
}

type watchedRow struct {
	db  *DB
	row *sql.Row
}

func (r watchedRow) Scan(into ...any) error { return r.db.noteDamage(r.row.Scan(into...)) }

func (db *DB) noteDamage(err error) error {
	if !isDamage(err) {
		return err
	}
	db.damage.CompareAndSwap(nil, damaged(db.path, err.Error()))
	stampOf(db.path).remove()
	return db.damage.Load()
}

func transact(ctx context.Context, conns *sql.DB, body func(*Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// Transactions are short, and the driver pays a goroutine for each step of
	// one that can be cancelled.
	ctx = context.WithoutCancel(ctx)
	tx, err := conns.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := body(&Tx{ctx, tx}); err != nil {
		return err
	}
	return tx.Commit()
}
