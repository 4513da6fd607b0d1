package relay

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/relay/postgres"
	"github.com/homebase/homebase/relay/store"
)

// Storage says where a relay keeps its state.
type Storage struct {
	// SQLite is the file of a relay with one node.
	SQLite string
	// Postgres and Redis are URLs. With them, any number of nodes are one relay.
	Postgres, Redis string
}

// Open returns the relay's rows, whether or not it runs.
func (s Storage) Open(ctx context.Context) (*store.Store, error) {
	if (s.Postgres == "") != (s.Redis == "") {
		return nil, fault.Invalid.New("Give both PostgreSQL and Redis, or neither.")
	}
	if s.Postgres != "" {
		return postgres.Open(ctx, s.Postgres)
	}
	if err := os.MkdirAll(filepath.Dir(s.SQLite), 0o700); err != nil {
		return nil, fmt.Errorf("create the relay's folder: %w", err)
	}
	return store.OpenSQLite(ctx, s.SQLite)
}

// CheckDatabase reports whether a relay's SQLite file is damaged or too new.
func CheckDatabase(ctx context.Context, path string) error {
	return sqlite.Check(ctx, path, store.Schema)
}
