//go:build crossvet

package sqlite

import (
	"context"
	"database/sql"
)

// The driver's types exist only with a C compiler for the target. These declarations
// stand in for driver.go while `make lint` vets another system's code.
var (
	isDamage, isReadOnly, outOfSpace func(error) bool
	copyPages                        func(context.Context, *sql.DB, string) error
)

// IsStorageFailure stands in for the one in driver.go.
func IsStorageFailure(error) bool { return false }
