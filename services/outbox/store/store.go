// Package store is outbox's database: its schema, the transaction that all subjects
// share, and the signals that follow a commit. It holds no rules.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/broadcast"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/internal/wait"
)

//go:embed migrations
var schema embed.FS

// A DB is outbox's database.
type DB struct {
	// SQL is for work that wakes nobody, such as erasing.
	SQL *sqlite.DB

	// Changes tells of any change to a session, by its id, and AllChanges of those to all.
	Changes    broadcast.Hub[string]
	AllChanges broadcast.Feed[string]
	// QueueChanges and AllQueueChanges leave out changes to rows alone, which are most.
	QueueChanges    broadcast.Hub[string]
	AllQueueChanges broadcast.Signal
	// Chores tells of new work for another service, such as a deleted session.
	Chores broadcast.Signal
}

// Check reports whether the database at a path is damaged or too new.
func Check(ctx context.Context, path string) error { return sqlite.Check(ctx, path, schema) }

// Open opens or creates a database.
func Open(ctx context.Context, path string) (*DB, error) {
	db, err := sqlite.Open(ctx, path, schema)
	if err != nil {
		return nil, err
	}
	return &DB{SQL: db}, nil
}

// Close closes the database.
func (db *DB) Close() error { return db.SQL.Close() }

// Watch calls look now and after each of a session's changes, until it is done.
func Watch(ctx context.Context, changes *broadcast.Hub[string], sessionID string, look func() (done bool, err error)) error {
	for {
		changed, stop := changes.Await(sessionID)
		done, err := look()
		if !done && err == nil {
			err = wait.For(ctx, changed)
		}
		stop()
		if done || err != nil {
			return err
		}
	}
}

// OrNotFound names what a query for one row did not find.
func OrNotFound(err error, why reason.Reason, what, id string) error {
	if errors.Is(err, sql.ErrNoRows) {
		return fault.NotFound.Because(why, "There is no %s %s.", what, id)
	}
	return err
}

// OrNoSession is OrNotFound for a session.
func OrNoSession(err error, id string) error {
	return OrNotFound(err, reason.SessionNotFound, "session", id)
}

// Temporary reports whether a write failed for the state of the database or its disk, so
// that the same write may succeed later.
func Temporary(err error) bool {
	// Package sqlite names the conditions that it knows, such as a full disk.
	named, _ := errors.AsType[*fault.Error](err)
	return sqlite.IsStorageFailure(err) || named != nil && named.Kind == fault.Internal || errors.Is(err, context.Canceled)
}
