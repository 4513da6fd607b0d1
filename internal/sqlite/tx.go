package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"iter"

	goose "github.com/pressly/goose/v3/database"
)

// A Tx is a transaction.
type Tx struct {
	ctx context.Context
	tx  goose.DBTxConn
}

// NewTx wraps a *sql.Tx or a *sql.DB of any driver, for a store that also runs on another
// database.
func NewTx(ctx context.Context, conn goose.DBTxConn) *Tx { return &Tx{ctx, conn} }

// A Scanner is one row of a result.
type Scanner interface{ Scan(into ...any) error }

// Context returns the context of the call that began the transaction.
func (t *Tx) Context() context.Context { return t.ctx }

// Exec runs a statement.
func (t *Tx) Exec(statement string, args ...any) error {
	_, err := t.tx.ExecContext(t.ctx, statement, args...)
	return err
}

// QueryRow runs a query for one row. Scanning none gives sql.ErrNoRows.
func (t *Tx) QueryRow(query string, args ...any) Scanner {
	return t.tx.QueryRowContext(t.ctx, query, args...)
}

// Each runs a query and yields its rows one by one. An error is the last item.
func Each[T any](t *Tx, scan func(Scanner) (T, error), query string, args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		rows, err := t.tx.QueryContext(t.ctx, query, args...)
		if err != nil {
			yield(none, err)
			return
		}
		defer rows.Close()
		for rows.Next() {
			if item, err := scan(rows); !yield(item, err) || err != nil {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(none, err)
		}
	}
}

// All runs a query and returns its rows.
func All[T any](t *Tx, scan func(Scanner) (T, error), query string, args ...any) ([]T, error) {
	var items []T
	for item, err := range Each(t, scan, query, args...) {
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

// Value scans a row of one column.
func Value[T any](row Scanner) (value T, err error) {
	err = row.Scan(&value)
	return value, err
}

// IfNoRows replaces the error of a query that found nothing, and returns any other as it is.
func IfNoRows(err, replacement error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return replacement
	}
	return err
}

// Select is All for a query that needs no other in its transaction.
func Select[T any](ctx context.Context, db *DB, scan func(Scanner) (T, error), query string, args ...any) (items []T, err error) {
	err = db.Read(ctx, func(tx *Tx) error {
		items, err = All(tx, scan, query, args...)
		return err
	})
	return items, err
}
