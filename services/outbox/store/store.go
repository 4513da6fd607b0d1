// Package store holds sessions, their queues, runs and timelines, and the rules
// that govern them. Each exported method but EraseSessions is one transaction.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"sync"
	"sync/atomic"

	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/broadcast"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/idempotency"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/internal/wait"
)

//go:embed migrations
var schema embed.FS

// A Store is outbox's database.
type Store struct {
	db             *sqlite.DB
	sessions       broadcast.Hub[string]
	everySession   broadcast.Feed[string]
	queues, chores broadcast.Signal
	batches        sync.Map // func() logBatch, by place
	pauses         atomic.Int32
}

// Check reports whether the database at a path is damaged or too new.
func Check(ctx context.Context, path string) error { return sqlite.Check(ctx, path, schema) }

// Open opens or creates a store.
func Open(ctx context.Context, path string) (*Store, error) {
	db, err := sqlite.Open(ctx, path, schema)
	if err != nil {
		return nil, err
	}
	return &Store{db: db}, nil
}

// Close closes the store.
func (s *Store) Close() error { return s.db.Close() }

// Watch calls look now and after each change to a session, until it is done.
func (s *Store) Watch(ctx context.Context, sessionID string, look func() (done bool, err error)) error {
	for {
		if done, err := s.lookAndWait(ctx, sessionID, look); done || err != nil {
			return err
		}
	}
}

func (s *Store) lookAndWait(ctx context.Context, sessionID string, look func() (bool, error)) (done bool, err error) {
	changed, stop := s.sessions.Await(sessionID)
	defer stop()
	if done, err := look(); done || err != nil {
		return done, err
	}
	return false, wait.For(ctx, changed)
}

// QueuesChanged returns a channel that closes when a message may have become
// ready to dispatch.
func (s *Store) QueuesChanged() <-chan struct{} { return s.queues.Next() }

// ChoresChanged returns a channel that closes when there may be a new deleted
// session or abandoned output.
func (s *Store) ChoresChanged() <-chan struct{} { return s.chores.Next() }

// A change is a write transaction that knows whom to wake when it commits.
type change struct {
	*sqlite.Tx
	touched                  map[string]bool
	wakesDrain, wakesJanitor bool
}

func (s *Store) write(ctx context.Context, body func(*change) error) error {
	return s.writeWith(ctx, s.db.Write, body)
}

// writeWith takes one of the database's ways to run a transaction.
func (s *Store) writeWith(ctx context.Context, transact func(context.Context, func(*sqlite.Tx) error) error, body func(*change) error) error {
	c := &change{touched: map[string]bool{}}
	err := transact(ctx, func(tx *sqlite.Tx) error {
		c.Tx = tx
		return body(c)
	})
	if err != nil {
		return err
	}
	for sessionID := range c.touched {
		s.sessions.Notify(sessionID)
		s.everySession.Notify(sessionID)
	}
	if c.wakesDrain {
		s.queues.Notify()
	}
	if c.wakesJanitor {
		s.chores.Notify()
	}
	return nil
}

// updateSession sets columns. Its arguments are those of the assignments.
func (c *change) updateSession(id, assignments string, args ...any) error {
	c.touched[id] = true
	return c.Exec(`UPDATE sessions SET `+assignments+` WHERE id = ?`, append(args, id)...)
}

// writeOnce is write for a request that may carry an idempotency key.
func writeOnce[R proto.Message](ctx context.Context, s *Store, request proto.Message, body func(*change) (R, error)) (response R, err error) {
	err = s.write(ctx, func(c *change) error {
		response, err = idempotency.Once(c.Tx, request, func() (R, error) { return body(c) })
		return err
	})
	return response, err
}

func read[R any](ctx context.Context, s *Store, body func(*sqlite.Tx) (R, error)) (result R, err error) {
	err = s.db.Read(ctx, func(tx *sqlite.Tx) error {
		result, err = body(tx)
		return err
	})
	return result, err
}

// orNotFound names what a query for one row did not find.
func orNotFound(err error, why reason.Reason, what, id string) error {
	if errors.Is(err, sql.ErrNoRows) {
		return fault.NotFound.Because(why, "There is no %s %s.", what, id)
	}
	return err
}
