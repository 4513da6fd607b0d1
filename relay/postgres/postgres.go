// Package postgres keeps a relay's rows in PostgreSQL. It uses only pgx's connection
// layer, since the rest would add 4 MiB to every process of every mesh.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/puddle/v2"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/relay/store"
)

const (
	maxConnections = 8
	connectTimeout = 10 * time.Second
	// begin takes the lock that all writers share. Its number is arbitrary. The timeout
	// frees it from a node that has vanished.
	begin = `BEGIN ISOLATION LEVEL READ COMMITTED;
		SET LOCAL idle_in_transaction_session_timeout = '10s';
		SELECT pg_advisory_xact_lock(7419)`
)

var errTooNew = fault.Internal.Because(reason.DatabaseTooNew,
	"The PostgreSQL database was migrated by a newer version of Homebase, and was left as it is. Run that version on this node too.")

type database struct{ pool *puddle.Pool[*pgconn.PgConn] }

// Open connects and migrates. Any number of nodes may do so at once.
func Open(ctx context.Context, url string) (*store.Store, error) {
	config, err := pgconn.ParseConfig(url)
	if err != nil {
		// The URL is not quoted, since it may hold a password.
		return nil, fault.Invalid.New("PostgreSQL needs a URL like postgres://USER:PASSWORD@HOST/DATABASE, and the files that it names.")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	pool, err := puddle.NewPool(&puddle.Config[*pgconn.PgConn]{
		Constructor: func(ctx context.Context) (*pgconn.PgConn, error) { return pgconn.ConnectConfig(ctx, config) },
		Destructor:  func(conn *pgconn.PgConn) { _ = conn.Close(context.Background()) },
		MaxSize:     maxConnections,
	})
	if err != nil {
		return nil, err
	}
	db := database{pool}
	if err := db.use(ctx, func(conn *pgconn.PgConn) error { return migrate(ctx, conn) }); err != nil {
		pool.Close()
		if errors.Is(err, errTooNew) {
			return nil, err
		}
		return nil, fault.Unavailable.New("PostgreSQL cannot be used: %v.", err)
	}
	return store.New(db), nil
}

func migrate(ctx context.Context, conn *pgconn.PgConn) error {
	return transact(ctx, conn, func(query store.Query) error {
		if err := query.Exec(`CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY)`); err != nil {
			return err
		}
		applied, err := query(`SELECT name FROM migrations`)
		if err != nil {
			return err
		}
		names, _ := fs.Glob(store.Schema, "migrations/*.sql") // The pattern is sound.
		if len(applied) > len(names) {
			return errTooNew
		}
		for _, name := range names[len(applied):] {
			script, _ := store.Schema.ReadFile(name) // It is embedded.
			if err := conn.Exec(ctx, string(script)).Close(); err != nil {
				return err
			}
			if err := query.Exec(`INSERT INTO migrations VALUES ($1)`, name); err != nil {
				return err
			}
		}
		return nil
	})
}

func (db database) Close() error {
	db.pool.Close()
	return nil
}

// use lends a connection. Those that a restart of the server has broken are passed over.
func (db database) use(ctx context.Context, work func(*pgconn.PgConn) error) error {
	for {
		lent, err := db.pool.Acquire(ctx)
		if err != nil {
			return err
		}
		conn := lent.Value()
		if lent.IdleDuration() > time.Second && conn.Ping(ctx) != nil {
			lent.Destroy()
			continue
		}
		if err = work(conn); conn.IsClosed() || conn.TxStatus() != 'I' {
			lent.Destroy()
		} else {
			lent.Release()
		}
		return err
	}
}

func (db database) Read(ctx context.Context, statement string, args ...any) (rows []store.Row, err error) {
	err = db.use(ctx, func(conn *pgconn.PgConn) error {
		rows, err = queryOn(ctx, conn)(statement, args...)
		return err
	})
	return rows, err
}

func (db database) Exec(ctx context.Context, statement string, args ...any) error {
	_, err := db.Read(ctx, statement, args...)
	return err
}

func (db database) Write(ctx context.Context, change func(store.Query) error) error {
	return db.use(ctx, func(conn *pgconn.PgConn) error { return transact(ctx, conn, change) })
}

func transact(ctx context.Context, conn *pgconn.PgConn, change func(store.Query) error) error {
	if err := conn.Exec(ctx, begin).Close(); err != nil {
		return err
	}
	if err := change(queryOn(ctx, conn)); err != nil {
		_ = conn.Exec(ctx, "ROLLBACK").Close() // Failing that, the connection is closed.
		return err
	}
	return conn.Exec(ctx, "COMMIT").Close()
}

func queryOn(ctx context.Context, conn *pgconn.PgConn) store.Query {
	return func(statement string, args ...any) (rows []store.Row, _ error) {
		values := make([][]byte, len(args))
		for i, arg := range args {
			values[i] = fmt.Append([]byte{}, arg)
		}
		result := conn.ExecParams(ctx, statement, values, nil, nil, nil)
		for result.NextRow() {
			var row store.Row
			for _, column := range result.Values() {
				row = append(row, string(column))
			}
			rows = append(rows, row)
		}
		if _, err := result.Close(); err != nil {
			return nil, err
		}
		return rows, nil
	}
}
