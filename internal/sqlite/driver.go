//go:build !crossvet

package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"syscall"

	"github.com/mattn/go-sqlite3"

	"github.com/homebase/homebase/internal/words"
)

// On macOS a plain fsync leaves the data in the drive's cache, which a power cut empties.
// The driver has no option for these.
const fullFlushes = `PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON`

func init() {
	sql.Register(driverName, &sqlite3.SQLiteDriver{ConnectHook: func(conn *sqlite3.SQLiteConn) error {
		_, err := conn.Exec(fullFlushes, nil)
		// A migration that fills a search index has no other way to call Go.
		return errors.Join(err, conn.RegisterFunc("search_terms", words.Terms, true))
	}})
}

// IsStorageFailure reports whether a statement failed for the state of the disk, the
// file or memory. Any other failure lies in the statement and its values.
func IsStorageFailure(err error) bool {
	failure, ok := errors.AsType[sqlite3.Error](err)
	return ok && !slices.Contains([]sqlite3.ErrNo{sqlite3.ErrError, sqlite3.ErrConstraint, sqlite3.ErrTooBig, sqlite3.ErrMismatch, sqlite3.ErrRange}, failure.Code)
}

func isReadOnly(err error) bool {
	failure, ok := errors.AsType[sqlite3.Error](err)
	return ok && failure.Code == sqlite3.ErrReadonly
}

func isDamage(err error) bool {
	failure, ok := errors.AsType[sqlite3.Error](err)
	return ok && (failure.Code == sqlite3.ErrCorrupt || failure.Code == sqlite3.ErrNotADB)
}

func outOfSpace(err error) bool {
	failure, _ := errors.AsType[sqlite3.Error](err)
	errno, ok := errors.AsType[syscall.Errno](err)
	if !ok {
		errno = failure.SystemErrno
	}
	return failure.Code == sqlite3.ErrFull || errno == syscall.ENOSPC || errno == syscall.EDQUOT || errno == syscall.EFBIG
}

// copyPages keeps every row's number, which VACUUM INTO does not promise.
func copyPages(ctx context.Context, source *sql.DB, path string) error {
	target := pool(path, "_journal_mode=OFF&_synchronous=OFF", 1)
	defer target.Close()
	return withDriver(ctx, source, func(from *sqlite3.SQLiteConn) error {
		return withDriver(ctx, target, func(to *sqlite3.SQLiteConn) error {
			backup, err := to.Backup("main", from, "main")
			if err != nil {
				return err
			}
			done, err := backup.Step(-1)
			if err == nil && !done {
				err = sqlite3.ErrBusy
			}
			return errors.Join(err, backup.Finish())
		})
	})
}

func withDriver(ctx context.Context, conns *sql.DB, use func(*sqlite3.SQLiteConn) error) error {
	conn, err := conns.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.Raw(func(driver any) error { return use(driver.(*sqlite3.SQLiteConn)) })
}
