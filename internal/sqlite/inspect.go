package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/migrate"
)

// inspecting never folds the log into the file, as closing any other connection would.
const inspecting = "mode=ro&_busy_timeout=5000&_cache_size=-256"

// Check reads every page of a database, also while it is in use, and reports damage,
// a newer schema or files that cannot be written. One that does not exist yet is sound.
func Check(ctx context.Context, path string, schema fs.FS) error {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) && !hasLog(path) {
		return nil
	}
	if err := checkWritable(path); err != nil {
		return err
	}
	conns := pool(path, inspecting, 1)
	defer conns.Close()
	if _, err := inspect(ctx, conns, path, schema); err != nil {
		return err
	}
	return checkPages(ctx, conns, path)
}

// prepare does all that comes before the first write, and returns the schema's version.
func prepare(ctx context.Context, path string, schema fs.FS) (version int, err error) {
	conns := pool(path, inspecting, 1)
	defer conns.Close()
	version, err = inspect(ctx, conns, path, schema)
	if err != nil || version == 0 {
		return version, err
	}
	outdated := version < migrate.Latest(schema)
	if outdated || !stampOf(path).allowsSkippingCheck() {
		if err := checkPages(ctx, conns, path); err != nil {
			return 0, err
		}
	}
	if outdated {
		if err := backUp(ctx, conns, path, version); err != nil {
			return 0, fmt.Errorf("%s could not be backed up, so it was not migrated: %w", path, err)
		}
	}
	return version, nil
}

// inspect takes the same time at any size.
func inspect(ctx context.Context, conns *sql.DB, path string, schema fs.FS) (version int, err error) {
	// SQLite would take either for a new database, and delete its log.
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return 0, damaged(path, "it is missing")
	case err != nil:
		return 0, err
	case info.Size() <= 1:
		return 0, damaged(path, "it is empty")
	}
	err = transact(ctx, conns, func(tx *Tx) (err error) {
		version, err = storedVersion(tx)
		return err
	})
	if err != nil {
		return 0, describe(path, err)
	}
	if version > migrate.Latest(schema) {
		return 0, fault.Internal.Because(reason.DatabaseTooNew,
			"%s was written by a newer version of Homebase, and was left as it is. Run that version, or restore the copy from before it in %s.", path, backupFolder(path))
	}
	return version, nil
}

func checkPages(ctx context.Context, conns *sql.DB, path string) error {
	verdict, err := Value[string](conns.QueryRowContext(ctx, `PRAGMA quick_check(1)`))
	if err == nil && verdict == "ok" {
		return nil
	}
	stampOf(path).remove()
	if err != nil {
		return describe(path, err)
	}
	return damaged(path, verdict[strings.LastIndexByte(verdict, '\n')+1:])
}

func hasLog(path string) bool {
	info, err := os.Stat(path + logSuffix)
	return err == nil && info.Size() > 0
}

func describe(path string, err error) error {
	if isDamage(err) {
		return damaged(path, err.Error())
	}
	return fmt.Errorf("open %s: %w", path, err)
}

func damaged(path, how string) *fault.Error {
	return fault.Internal.Because(reason.DatabaseDamaged,
		"%s is damaged (%s), and was left as it is. Stop Homebase, and move it away with its -wal file. Then restore a backup, or start without one.", path, how)
}
