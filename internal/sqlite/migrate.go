package sqlite

import (
	"context"
	"io/fs"
	"log/slog"

	goose "github.com/pressly/goose/v3/database"

	"github.com/homebase/homebase/internal/migrate"
)

// Every release looks for its version in this table, so its name is fixed.
var versions, _ = goose.NewStore(goose.DialectSQLite3, "goose_db_version") // Both arguments are sound.

func isEmpty(tx *Tx) (bool, error) {
	return Value[bool](tx.QueryRow(`SELECT count(*) = 0 FROM sqlite_schema`))
}

func storedVersion(tx *Tx) (int, error) {
	if empty, err := isEmpty(tx); err != nil || empty {
		return 0, err
	}
	return migrate.Version(tx.ctx, tx.tx, versions)
}

// upgrade runs all missing scripts in one transaction, so a failure leaves a database
// that the previous version still opens.
func (db *DB) upgrade(ctx context.Context, schema fs.FS) error {
	if err := db.Write(ctx, func(tx *Tx) error { return runScripts(tx, schema) }); err != nil {
		return err
	}
	// Nobody waits for the writer yet. If this fails, the first scrub does it.
	if err := db.rewriteOnce(ctx); err != nil {
		slog.WarnContext(ctx, "could not rewrite a database after its migration", "path", db.path, "error", err)
	}
	return nil
}

func runScripts(tx *Tx, schema fs.FS) error {
	empty, err := isEmpty(tx)
	if err != nil {
		return err
	}
	if empty {
		if err := versions.CreateVersionTable(tx.ctx, tx.tx); err != nil {
			return err
		}
	}
	if err := migrate.Up(tx.ctx, tx.tx, versions, schema); err != nil || !empty {
		return err
	}
	return tx.Exec(markZeroed) // A new database has deleted nothing.
}
