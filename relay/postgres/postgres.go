// Package postgres keeps a relay's rows in PostgreSQL.
package postgres

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	goose "github.com/pressly/goose/v3/database"
	"github.com/pressly/goose/v3/database/dialect"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/migrate"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/relay/store"
)

const (
	maxConnections = 8
	connectTimeout = 10 * time.Second
	// lockWriters takes the lock that all writers share. Its number is arbitrary. The
	// timeout frees it from a node that has vanished.
	lockWriters = `SET LOCAL idle_in_transaction_session_timeout = '10s'; SELECT pg_advisory_xact_lock(7419)`
)

type database struct{ *sql.DB }

// Open connects and migrates. Any number of nodes may do so at once.
func Open(ctx context.Context, url string) (*store.Store, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		// The URL is not quoted, since it may hold a password.
		return nil, fault.Invalid.New("PostgreSQL needs a URL like postgres://USER:PASSWORD@HOST/DATABASE, and the files that it names.")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	config.DefaultQueryExecMode = pgx.QueryExecModeExec // A pooler in between may not keep prepared statements.
	db := database{stdlib.OpenDB(*config)}
	db.SetMaxOpenConns(maxConnections)
	db.SetMaxIdleConns(maxConnections)

	err = db.transact(ctx, func(tx *sql.Tx) error { return upgrade(ctx, tx) })
	if err == nil {
		return store.New(db), nil
	}
	_ = db.Close() // The first error says more.
	if errors.Is(err, migrate.ErrTooNew) {
		return nil, fault.Internal.Because(reason.DatabaseTooNew,
			"The PostgreSQL database was migrated by a newer version of Homebase, and was left as it is. Run that version on this node too.")
	}
	return nil, fault.Unavailable.New("PostgreSQL cannot be used: %v.", err)
}

func upgrade(ctx context.Context, tx *sql.Tx) error {
	versions, err := goose.NewStoreFromQuerier("migrations", versionTable{})
	if err != nil {
		return err
	}
	if err := versions.CreateVersionTable(ctx, tx); err != nil {
		return err
	}
	return migrate.Up(ctx, tx, versions, store.Schema)
}

// versionTable describes to goose the table in which every release counts its scripts.
// It has only the statements for going up.
type versionTable struct{ dialect.Querier }

func (versionTable) CreateTable(name string) string {
	return `CREATE TABLE IF NOT EXISTS ` + name + ` (name TEXT PRIMARY KEY)`
}

func (versionTable) InsertVersion(name string) string {
	return `INSERT INTO ` + name + ` SELECT $1::bigint WHERE $2` // The version, and whether it is applied.
}

func (versionTable) GetLatestVersion(name string) string { return `SELECT count(*) FROM ` + name }

func (db database) Read(ctx context.Context, view func(*store.Tx) error) error {
	return view(sqlite.NewTx(ctx, db.DB))
}

func (db database) Exec(ctx context.Context, statement string, args ...any) error {
	_, err := db.ExecContext(ctx, statement, args...)
	return err
}

func (db database) Write(ctx context.Context, change func(*store.Tx) error) error {
	return db.transact(ctx, func(tx *sql.Tx) error { return change(sqlite.NewTx(ctx, tx)) })
}

func (db database) transact(ctx context.Context, change func(*sql.Tx) error) error {
	// At a stricter level, the snapshot would be from before the wait for the lock.
	tx, err := db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if _, err := tx.ExecContext(ctx, lockWriters); err != nil {
		return err
	}
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}
