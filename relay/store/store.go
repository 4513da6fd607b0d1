// Package store keeps a relay's accounts, desktops and passes. It holds tokens and
// passes only as hashes, and the same statements run on SQLite and on PostgreSQL.
package store

import (
	"context"
	"embed"
	"encoding/hex"
	"strconv"

	"github.com/homebase/homebase/internal/devicelink"
)

// Schema holds the folder "migrations".
//
//go:embed migrations
var Schema embed.FS

// A Row is a result's columns, as text.
type Row []string

// A Query runs one statement, whose arguments $1, $2… are strings and int64s.
type Query func(statement string, args ...any) ([]Row, error)

// Exec is Query for a statement without a result.
func (q Query) Exec(statement string, args ...any) error {
	_, err := q(statement, args...)
	return err
}

// A Database runs statements.
type Database interface {
	// Read runs one that changes nothing.
	Read(ctx context.Context, statement string, args ...any) ([]Row, error)
	// Exec runs one that needs no order among the others.
	Exec(ctx context.Context, statement string, args ...any) error
	// Write runs a transaction. Across all processes, one runs at a time.
	Write(ctx context.Context, change func(Query) error) error
	Close() error
}

// A Store is a relay's rows.
type Store struct{ db Database }

// New returns the store in a database that has the Schema.
func New(db Database) *Store { return &Store{db} }

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

func (s *Store) reader(ctx context.Context) Query {
	return func(statement string, args ...any) ([]Row, error) { return s.db.Read(ctx, statement, args...) }
}

func (r Row) number(column int) int64 {
	number, _ := strconv.ParseInt(r[column], 10, 64) // The schema says that it is one.
	return number
}

func (r Row) id(column int) (id devicelink.ID) {
	_ = id.UnmarshalText([]byte(r[column])) // Only this package writes it.
	return id
}

func (r Row) hash(column int) (hash devicelink.Hash) {
	_ = hash.UnmarshalText([]byte(r[column])) // Only this package writes it.
	return hash
}

func text(hash devicelink.Hash) string { return hex.EncodeToString(hash[:]) }
