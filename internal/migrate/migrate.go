// Package migrate brings a database's schema up to date, on SQLite and on PostgreSQL.
//
// A schema is the numbered scripts in its folder "migrations", and a version is how many
// of them have run. goose keeps that number. Its Provider is left out, because it commits
// each script by itself: an upgrade that failed halfway would leave a database that no
// release opens.
package migrate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	goose "github.com/pressly/goose/v3/database"
)

// ErrTooNew is the error for a database that has run more scripts than the schema has.
var ErrTooNew = errors.New("a newer version has migrated the database")

// Latest returns the version of a database that has run all of a schema.
func Latest(schema fs.FS) int { return len(scripts(schema)) }

func scripts(schema fs.FS) []string {
	names, _ := fs.Glob(schema, "migrations/*.sql") // The pattern is sound.
	return names
}

// Version reads a version table, which must exist.
func Version(ctx context.Context, tx goose.DBTxConn, versions goose.Store) (int, error) {
	version, err := versions.GetLatestVersion(ctx, tx)
	if errors.Is(err, goose.ErrVersionNotFound) {
		return 0, nil
	}
	return int(version), err
}

// Up runs the scripts that a database lacks. The transaction must keep out other writers,
// since any of them may be doing the same.
func Up(ctx context.Context, tx goose.DBTxConn, versions goose.Store, schema fs.FS) error {
	from, err := Version(ctx, tx, versions)
	if err != nil {
		return err
	}
	names := scripts(schema)
	if from > len(names) {
		return ErrTooNew
	}
	for i, name := range names[from:] {
		script, err := fs.ReadFile(schema, name)
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, string(script)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if err := versions.Insert(ctx, tx, goose.InsertRequest{Version: int64(from + i + 1)}); err != nil {
			return err
		}
	}
	return nil
}
