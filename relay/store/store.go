// Package store keeps a relay's accounts, desktops and passes. It holds tokens and
// passes only as hashes, and the same statements run on SQLite and on PostgreSQL.
package store

import (
	"context"
	"embed"

	"github.com/homebase/homebase/internal/sqlite"
)

// Schema holds the folder "migrations".
//
//go:embed migrations
var Schema embed.FS

// A Database runs statements.
type Database interface {
	// Read runs a query.
	Read(ctx context.Context, view func(Querier) error) error
	// Exec runs a statement that needs no order among the others.
	Exec(ctx context.Context, statement string, args ...any) error
	// Write runs a transaction. Across all processes, one runs at a time.
	Write(ctx context.Context, change func(Querier) error) error
	Close() error
}

// A Store is a relay's rows.
type Store struct{ db Database }

// New returns the store in a database that has the Schema.
func New(db Database) *Store { return &Store{db} }

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

// OpenSQLite opens or creates the store of a relay with one node.
func OpenSQLite(ctx context.Context, path string) (*Store, error) {
	db, err := sqlite.Open(ctx, path, Schema)
	if err != nil {
		return nil, err
	}
	return New(sqliteDatabase{db}), nil
}

type sqliteDatabase struct{ *sqlite.DB }

func (db sqliteDatabase) Read(ctx context.Context, view func(Querier) error) error {
	return db.DB.Read(ctx, func(tx *sqlite.Tx) error { return view(NewQuerier(tx.Context(), tx.SQL())) })
}

func (db sqliteDatabase) Write(ctx context.Context, change func(Querier) error) error {
	return db.DB.Write(ctx, func(tx *sqlite.Tx) error { return change(NewQuerier(tx.Context(), tx.SQL())) })
}
