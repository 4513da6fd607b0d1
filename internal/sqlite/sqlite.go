// Package sqlite opens a service's database: checked, migrated and fully synced,
// with one writer and a few readers. It can erase what was deleted from the file, its
// log and its backups.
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
	"sync"
	"sync/atomic"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/durable"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/migrate"
)

const (
	driverName    = "homebase-sqlite"
	commonOptions = "mode=rw&_journal_mode=WAL&_synchronous=FULL&_foreign_keys=on&_secure_delete=on&_busy_timeout=5000&_stmt_cache_size=64"
	maxReaders    = 4
)

// ErrDiskFull is the error of a write that found no room.
var ErrDiskFull = fault.Internal.Because(reason.DiskFull, "The disk is full, so nothing was stored. Free some space and try again.")

// A DB is an open database. Once it has met damage or lost its file, it writes no more.
type DB struct {
	path            string
	writer, readers *sql.DB
	failure         atomic.Pointer[fault.Error]

	// writing is held by whoever uses the writer. Unlike a mutex it serves in order, so
	// a long series of writes lets the others in.
	writing chan struct{}
	// opened is guarded by writing.
	opened identity
	// reading is shared by all reads, and keeps them out while the pools are emptied.
	reading sync.RWMutex

	// scrubbing allows one scrub at a time, of the database or of a backup.
	scrubbing sync.Mutex
	// pages is the file itself, from the first scrub on. It must outlive the connections,
	// because closing any descriptor of a file drops the process's locks on it.
	pages *os.File
}

// Open opens or creates a database, and applies the migrations in the folder
// "migrations" of schema. One that is damaged or too new is left as it is.
func Open(ctx context.Context, path string, schema fs.FS) (*DB, error) {
	db, err := open(ctx, path, schema)
	// A service that cannot start cannot delete anything either.
	if isDiskFull(err) {
		releaseReserve(path)
		return open(ctx, path, schema)
	}
	return db, err
}

func open(ctx context.Context, path string, schema fs.FS) (*DB, error) {
	if err := createIfMissing(ctx, path); err != nil {
		return nil, fmt.Errorf("create %s: %w", path, err)
	}
	restoreCompanionModes(path)
	version, err := prepare(ctx, path, schema)
	if err != nil {
		return nil, err
	}
	db, err := connect(ctx, path)
	if err != nil {
		return nil, err
	}
	if version < migrate.Latest(schema) {
		if err := db.upgrade(ctx, schema); err != nil {
			return nil, errors.Join(fmt.Errorf("%s could not be migrated, and was left as it is: %w", path, err), db.Close())
		}
	}
	stampOf(path).open()
	return db, nil
}

func connect(ctx context.Context, path string) (*DB, error) {
	db := &DB{
		path:    path,
		writer:  pool(path, commonOptions+"&_txlock=immediate", 1),
		readers: pool(path, commonOptions+"&_query_only=on", maxReaders),
		writing: make(chan struct{}, 1),
	}
	if err := db.writer.PingContext(ctx); err != nil {
		return nil, errors.Join(describe(path, err), db.disconnect())
	}
	db.opened = identify(path)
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
	if err := os.Link(fresh.Name(), path); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return durable.SyncFolder(filepath.Dir(path))
}

func pool(path, options string, size int) *sql.DB {
	name := url.URL{Scheme: "file", Path: path, RawQuery: options}
	conns, _ := sql.Open(driverName, name.String()) // It fails only for an unknown driver.
	conns.SetMaxOpenConns(size)
	conns.SetMaxIdleConns(size)
	return conns
}

// Close closes the database.
func (db *DB) Close() error {
	db.scrubbing.Lock()
	defer db.scrubbing.Unlock()
	defer db.lockWriter()()
	// Closing folds the log into the file, and removes whatever has the log's name.
	if db.failure.Load() != nil || db.checkFile() != nil {
		return nil
	}
	defer stampOf(db.path).close()
	return db.disconnect()
}

func (db *DB) disconnect() error {
	err := errors.Join(db.readers.Close(), db.writer.Close())
	if db.pages != nil {
		err = errors.Join(err, db.pages.Close())
	}
	return err
}

func (db *DB) lockWriter() (unlock func()) {
	db.writing <- struct{}{}
	return func() { <-db.writing }
}

// Write runs change in a transaction that is on disk when Write returns nil.
func (db *DB) Write(ctx context.Context, change func(*Tx) error) error {
	return db.withWriter(ctx, func() error { return transact(ctx, db.writer, change) })
}

// Exec is Write for a single statement.
func (db *DB) Exec(ctx context.Context, statement string, args ...any) error {
	return db.Write(ctx, func(tx *Tx) error { return tx.Exec(statement, args...) })
}

// withWriter lends out the writer, and returns nil only if what it wrote is in files
// that the next start will find. It calls write again after a failure that it can cure.
func (db *DB) withWriter(ctx context.Context, write func() error) error {
	defer db.lockWriter()()
	if failure := db.failure.Load(); failure != nil {
		return failure
	}
	if err := db.checkFile(); err != nil {
		return err
	}
	err := write()
	// SQLite keeps a connection read-only if the file was so when it was opened.
	if isReadOnly(err) {
		err = checkWritable(db.path)
		if err == nil {
			err = db.reconnect(ctx)
		}
		if err == nil {
			err = write()
		}
	}
	if err == nil {
		err = db.checkCommit()
	}
	if err == nil {
		err = db.replaceLostLog(ctx)
	}
	if outOfSpace(err) {
		return ErrDiskFull
	}
	return db.noteDamage(err)
}

func isDiskFull(err error) bool { return errors.Is(err, ErrDiskFull) || outOfSpace(err) }

// Read runs view on one snapshot. It never waits for a writer.
func (db *DB) Read(ctx context.Context, view func(*Tx) error) error {
	db.reading.RLock()
	defer db.reading.RUnlock()
	return db.noteDamage(transact(ctx, db.readers, view))
}

// QueryRow is Read for a single query, without the cost of a transaction.
func (db *DB) QueryRow(ctx context.Context, query string, args ...any) Scanner {
	return scanFunc(func(into ...any) error {
		db.reading.RLock()
		defer db.reading.RUnlock()
		return db.noteDamage(db.readers.QueryRowContext(context.WithoutCancel(ctx), query, args...).Scan(into...))
	})
}

type scanFunc func(into ...any) error

func (scan scanFunc) Scan(into ...any) error { return scan(into...) }

func (db *DB) noteDamage(err error) error {
	if !isDamage(err) {
		return err
	}
	db.failure.CompareAndSwap(nil, damaged(db.path, err.Error()))
	stampOf(db.path).remove()
	return db.failure.Load()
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
