// Package sqlite opens a service's database: migrated, fully synced, with one
// writer and a few readers.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"syscall"

	"github.com/mattn/go-sqlite3"
	"github.com/pressly/goose/v3"

	"github.com/homebase/homebase/internal/fault"
)

const (
	commonOptions = "_journal_mode=WAL&_synchronous=FULL&_foreign_keys=on&_busy_timeout=5000&_stmt_cache_size=64"
	maxReaders    = 4
)

// A DB is an open database.
type DB struct{ writer, readers *sql.DB }

// Open opens or creates a database and applies the goose migrations in the
// folder "migrations" of schema.
func Open(ctx context.Context, path string, schema fs.FS) (*DB, error) {
	writer, err := pool(path, "_txlock=immediate", 1)
	if err != nil {
		return nil, err
	}
	readers, err := pool(path, "_query_only=on", maxReaders)
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	db := &DB{writer, readers}
	if err := migrate(ctx, writer, schema); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), db.Close())
	}
	return db, nil
}

func pool(path, options string, size int) (*sql.DB, error) {
	name := url.URL{Scheme: "file", Path: path, RawQuery: commonOptions + "&" + options}
	conns, err := sql.Open("sqlite3", name.String())
	if err != nil {
		return nil, err
	}
	conns.SetMaxOpenConns(size)
	conns.SetMaxIdleConns(size)
	return conns, nil
}

func migrate(ctx context.Context, writer *sql.DB, schema fs.FS) error {
	migrations, err := fs.Sub(schema, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, writer, migrations)
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if stored > known {
		return errors.New("it was written by a newer version of Homebase")
	}
	_, err = provider.Up(ctx)
	return err
}

// Close closes the database.
func (db *DB) Close() error { return errors.Join(db.readers.Close(), db.writer.Close()) }

// Write runs change in a transaction that is on disk when Write returns nil.
func (db *DB) Write(ctx context.Context, change func(*Tx) error) error {
	err := transact(ctx, db.writer, change)
	if failure, ok := errors.AsType[sqlite3.Error](err); ok && outOfSpace(failure) {
		return fault.Internal.Because("DISK_FULL", "The disk is full, so nothing was stored. Free some space and try again.")
	}
	return err
}

// Read runs view on one snapshot. It never waits for a writer.
func (db *DB) Read(ctx context.Context, view func(*Tx) error) error {
	return transact(ctx, db.readers, view)
}

// QueryRow is Read for a single query, without the cost of a transaction.
func (db *DB) QueryRow(ctx context.Context, query string, args ...any) Scanner {
	return db.readers.QueryRowContext(context.WithoutCancel(ctx), query, args...)
}

func outOfSpace(failure sqlite3.Error) bool {
	errno := failure.SystemErrno
	return failure.Code == sqlite3.ErrFull || errno == syscall.ENOSPC || errno == syscall.EDQUOT || errno == syscall.EFBIG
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
