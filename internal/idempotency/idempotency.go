// Package idempotency makes a mutation safe to repeat under its caller's key.
// The database needs this table:
//
//	CREATE TABLE idempotency_keys (
//	    key TEXT PRIMARY KEY, digest BLOB NOT NULL, response BLOB NOT NULL, created_at INTEGER NOT NULL
//	) STRICT;
package idempotency

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/internal/sqlite"
)

// lifetime is how long a key is remembered.
const lifetime = 7 * 24 * time.Hour

// ErrReused is the error for a key that comes with another request than before.
var ErrReused = fault.Conflict.Because(reason.IdempotencyKeyReused, "This idempotency key was already used for a different request.")

// ErrErased is the error for a repeat whose first response went with its session.
var ErrErased = fault.NotFound.Because(reason.SessionNotFound, "This call was already made, and its session has been deleted since.")

// erased stands in for a response. No message is encoded so.
var erased = []byte{0}

// Oldest returns the time of the oldest key that still counts.
func Oldest() int64 { return sqlite.Now() - lifetime.Microseconds() }

// Once runs change unless the caller's key is recorded, in which case it returns
// the first response. The record commits or rolls back with the change.
func Once[R proto.Message](tx *sqlite.Tx, request proto.Message, change func() (R, error)) (response R, err error) {
	key := rpc.IdempotencyKey(tx.Context())
	if key == "" {
		return change()
	}
	digest, err := Digest(request)
	if err != nil {
		return response, err
	}

	var first, stored []byte
	err = tx.QueryRow(`SELECT digest, response FROM idempotency_keys WHERE key = ?`, key).Scan(&first, &stored)
	switch {
	case errors.Is(err, sql.ErrNoRows):
	case err != nil:
		return response, err
	case !bytes.Equal(first, digest):
		return response, ErrReused
	case bytes.Equal(stored, erased):
		return response, ErrErased
	default:
		err = sqlite.Proto(&response).Scan(stored)
		return response, err
	}

	if response, err = change(); err != nil {
		return response, err
	}
	if err := tx.Exec(`DELETE FROM idempotency_keys WHERE created_at < ?`, Oldest()); err != nil {
		return response, err
	}
	return response, tx.Exec(`INSERT INTO idempotency_keys VALUES (?, ?, ?, ?)`, key, digest, sqlite.Proto(&response), sqlite.Now())
}

// Write is Once in a transaction of its own.
func Write[R proto.Message](ctx context.Context, db *sqlite.DB, request proto.Message, change func(*sqlite.Tx) (R, error)) (response R, err error) {
	err = db.Write(ctx, func(tx *sqlite.Tx) error {
		response, err = Once(tx, request, func() (R, error) { return change(tx) })
		return err
	})
	return response, err
}

// Erase drops the responses that meet a condition. Their keys stay used.
func Erase(tx *sqlite.Tx, condition string, args ...any) error {
	return tx.Exec(fmt.Sprintf(`UPDATE idempotency_keys SET response = x'%x' WHERE %s`, erased, condition), args...)
}

// Digest identifies a request by its type and content.
func Digest(request proto.Message) ([]byte, error) {
	name := []byte(proto.MessageName(request) + "\x00")
	encoded, err := proto.MarshalOptions{Deterministic: true}.MarshalAppend(name, request)
	digest := sha256.Sum256(encoded)
	return digest[:], err
}
