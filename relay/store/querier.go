package store

import (
	"context"
	"database/sql"
	"encoding"
	"encoding/hex"

	goose "github.com/pressly/goose/v3/database"

	"github.com/homebase/homebase/internal/devicelink"
)

// A Querier runs the statements of one call. Their placeholders must first appear in the
// order $1, $2…, because SQLite takes them for names and numbers those as they come.
type Querier struct {
	ctx  context.Context
	conn goose.DBTxConn
}

// NewQuerier takes a *sql.DB or a *sql.Tx.
func NewQuerier(ctx context.Context, conn goose.DBTxConn) Querier { return Querier{ctx, conn} }

func (q Querier) exec(statement string, args ...any) error {
	_, err := q.conn.ExecContext(q.ctx, statement, args...)
	return err
}

func (q Querier) row(query string, args ...any) *sql.Row {
	return q.conn.QueryRowContext(q.ctx, query, args...)
}

// each scans every row into the same columns, and calls use after each.
func (q Querier) each(columns []any, use func(), query string, args ...any) error {
	rows, err := q.conn.QueryContext(q.ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		use()
	}
	return rows.Err()
}

// read runs a query that a transaction uses too, outside one.
func read[A, T any](ctx context.Context, s *Store, query func(Querier, A) (T, error), arg A) (result T, err error) {
	err = s.db.Read(ctx, func(q Querier) error {
		result, err = query(q, arg)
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
