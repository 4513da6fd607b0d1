package store

import (
	"context"
	"database/sql"
	"strings"

	"github.com/homebase/homebase/internal/sqlite"
)

// OpenSQLite opens or creates the store of a relay with one node.
func OpenSQLite(ctx context.Context, path string) (*Store, error) {
	db, err := sqlite.Open(ctx, path, Schema)
	if err != nil {
		return nil, err
	}
	return New(file{db}), nil
}

type file struct{ *sqlite.DB }

func (f file) Read(ctx context.Context, statement string, args ...any) (rows []Row, err error) {
	err = f.DB.Read(ctx, func(tx *sqlite.Tx) error {
		rows, err = queryIn(tx)(statement, args...)
		return err
	})
	return rows, err
}

func (f file) Exec(ctx context.Context, statement string, args ...any) error {
	return f.Write(ctx, func(query Query) error { return query.Exec(statement, args...) })
}

func (f file) Write(ctx context.Context, change func(Query) error) error {
	return f.DB.Write(ctx, func(tx *sqlite.Tx) error { return change(queryIn(tx)) })
}

func queryIn(tx *sqlite.Tx) Query {
	return func(statement string, args ...any) ([]Row, error) {
		return sqlite.All(tx, scanText, strings.ReplaceAll(statement, "$", "?"), args...)
	}
}

func scanText(scanner sqlite.Scanner) (Row, error) {
	columns, err := scanner.(*sql.Rows).Columns()
	if err != nil {
		return nil, err
	}
	row, into := make(Row, len(columns)), make([]any, len(columns))
	for i := range row {
		into[i] = &row[i]
	}
	return row, scanner.Scan(into...)
}
