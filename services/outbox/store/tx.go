package store

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/internal/idempotency"
	"github.com/homebase/homebase/internal/sqlite"
)

// A Tx is a transaction that knows whom to wake when it commits.
type Tx struct {
	*sqlite.Tx
	// changed has the sessions that it changed, as true if more than their rows did.
	changed   map[string]bool
	hasChores bool
}

// RowsChanged notes a change to a session's timelines.
func (tx *Tx) RowsChanged(sessionID string) {
	if _, noted := tx.changed[sessionID]; !noted {
		tx.changed[sessionID] = false
	}
}

// Changed notes any other change to a session, after which a message may be free to leave.
func (tx *Tx) Changed(sessionID string) { tx.changed[sessionID] = true }

// AddedChore notes new work for another service.
func (tx *Tx) AddedChore() { tx.hasChores = true }

// Write runs body in a transaction that is on disk when it returns nil.
func (db *DB) Write(ctx context.Context, body func(*Tx) error) error {
	return db.WriteWith(ctx, db.SQL.Write, body)
}

// WriteWith is Write through another of SQL's ways to run a transaction.
func (db *DB) WriteWith(ctx context.Context, transact func(context.Context, func(*sqlite.Tx) error) error, body func(*Tx) error) error {
	tx := &Tx{changed: map[string]bool{}}
	err := transact(ctx, func(begun *sqlite.Tx) error {
		tx.Tx = begun
		return body(tx)
	})
	if err != nil {
		return err
	}
	for sessionID, beyondRows := range tx.changed {
		db.Changes.Notify(sessionID)
		db.AllChanges.Notify(sessionID)
		if beyondRows {
			db.QueueChanges.Notify(sessionID)
			db.AllQueueChanges.Notify()
		}
	}
	if tx.hasChores {
		db.Chores.Notify()
	}
	return nil
}

// Read returns what view finds in one snapshot.
func Read[R any](ctx context.Context, db *DB, view func(*Tx) (R, error)) (result R, err error) {
	err = db.SQL.Read(ctx, func(tx *sqlite.Tx) error {
		result, err = view(&Tx{Tx: tx})
		return err
	})
	return result, err
}

// Query is Read for a view with one argument, such as a request.
func Query[Q, R any](ctx context.Context, db *DB, argument Q, view func(*Tx, Q) (R, error)) (R, error) {
	return Read(ctx, db, func(tx *Tx) (R, error) { return view(tx, argument) })
}

// Once is Write for a request that may carry an idempotency key. A repeat changes
// nothing, and gets the first response.
func Once[Q, R proto.Message](ctx context.Context, db *DB, request Q, change func(*Tx, Q) (R, error)) (response R, err error) {
	err = db.Write(ctx, func(tx *Tx) error {
		response, err = idempotency.Once(tx.Tx, request, func() (R, error) { return change(tx, request) })
		return err
	})
	return response, err
}

// Attempt undoes a step that fails by its own fault, and returns that as refusal. After
// err, the transaction is lost.
func (tx *Tx) Attempt(step func() error) (refusal, err error) {
	if err := tx.Exec(`SAVEPOINT attempt`); err != nil {
		return nil, err
	}
	refusal = step()
	if Temporary(refusal) {
		return nil, refusal
	}
	if refusal != nil {
		if err := tx.Exec(`ROLLBACK TO attempt`); err != nil {
			return nil, err
		}
	}
	return refusal, tx.Exec(`RELEASE attempt`)
}

// Strings runs a query of one text column.
func (tx *Tx) Strings(query string, args ...any) ([]string, error) {
	return sqlite.All(tx.Tx, sqlite.Value[string], query, args...)
}

// ExecEach runs statements that all take the same arguments.
func (tx *Tx) ExecEach(statements []string, args ...any) error {
	for _, statement := range statements {
		if err := tx.Exec(statement, args...); err != nil {
			return err
		}
	}
	return nil
}
