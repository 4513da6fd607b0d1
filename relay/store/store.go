// Package store keeps a relay's accounts, desktops and passes. It holds tokens and
// passes only as hashes, and the same statements run on SQLite and on PostgreSQL.
package store

import (
	"context"
	"embed"
	"encoding"
	"encoding/hex"

	"github.com/homebase/homebase/internal/devicelink"
	"github.com/homebase/homebase/internal/sqlite"
)

// Schema holds the folder "migrations".
//
//go:embed migrations
var Schema embed.FS

// A Tx runs statements on either database. Their placeholders must first appear in the
// order $1, $2…, because SQLite takes them for names and numbers those as they come.
type Tx = sqlite.Tx

// A Database runs statements.
type Database interface {
	// Read runs queries, which need not see one snapshot.
	Read(ctx context.Context, view func(*Tx) error) error
	// Exec runs a statement that needs no order among the others.
	Exec(ctx context.Context, statement string, args ...any) error
	// Write runs a transaction. Across all processes, one runs at a time.
	Write(ctx context.Context, change func(*Tx) error) error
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
	return New(db), nil
}

// read runs queries outside a transaction.
func read[T any](ctx context.Context, s *Store, view func(*Tx) (T, error)) (result T, err error) {
	err = s.db.Read(ctx, func(tx *Tx) error {
		result, err = view(tx)
		return err
	})
	return result, err
}

// A hexColumn scans an id or a hash.
type hexColumn struct{ encoding.TextUnmarshaler }

func (c hexColumn) Scan(stored any) error {
	text, _ := stored.(string) // Anything else is refused for its length.
	return c.UnmarshalText([]byte(text))
}

func hexOf(hash devicelink.Hash) string { return hex.EncodeToString(hash[:]) }
