// Package store holds sessions, their queues, runs and timelines, and the rules
// that govern them. Each exported method is one transaction.
package store

import (
	"context"
	"database/sql"
	"embed"
	"encoding/base64"
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/internal/broadcast"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/idempotency"
	"github.com/homebase/homebase/internal/sqlite"
)

//go:embed migrations
var schema embed.FS

// A Store is outbox's database.
type Store struct {
	db       *sqlite.DB
	sessions broadcast.Hub[string]
	queues   broadcast.Hub[struct{}]
}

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
		changed := s.sessions.Next(sessionID)
		if done, err := look(); done || err != nil {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// QueuesChanged returns a channel that closes when a message may have become
// ready to dispatch.
func (s *Store) QueuesChanged() <-chan struct{} { return s.queues.Next(struct{}{}) }

// A change is a write transaction that knows whom to wake when it commits.
type change struct {
	*sqlite.Tx
	touched    map[string]bool
	wakesDrain bool
}

func (s *Store) write(ctx context.Context, body func(*change) error) error {
	c := &change{touched: map[string]bool{}}
	err := s.db.Write(ctx, func(tx *sqlite.Tx) error {
		c.Tx = tx
		return body(c)
	})
	if err != nil {
		return err
	}
	for sessionID := range c.touched {
		s.sessions.Notify(sessionID)
	}
	if c.wakesDrain {
		s.queues.Notify(struct{}{})
	}
	return nil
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
func orNotFound(err error, reason, what, id string) error {
	if errors.Is(err, sql.ErrNoRows) {
		return fault.NotFound.Because(reason, "There is no %s %s.", what, id)
	}
	return err
}

func pageSize(requested int32, limit int) int {
	const usual = 100
	if requested == 0 {
		return usual
	}
	return min(int(requested), limit)
}

func pageToken(keys ...any) string {
	return base64.RawURLEncoding.EncodeToString(fmt.Appendln(nil, keys...))
}

// parsePageToken leaves the keys as they are for the first page.
func parsePageToken(token string, keys ...any) error {
	if token == "" {
		return nil
	}
	decoded, err := base64.RawURLEncoding.DecodeString(token)
	if err == nil {
		_, err = fmt.Sscanln(string(decoded), keys...)
	}
	if err != nil {
		return fault.Invalid.Because("INVALID_PAGE_TOKEN", "The page token is not one that this method gave out.")
	}
	return nil
}
