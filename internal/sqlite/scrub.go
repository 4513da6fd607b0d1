package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
)

// A database's user_version is 1 if all of its free space was zeroed as it became free,
// which is what secure_delete does. A migration sets it to 0 to have the file rewritten.
const markZeroed = `PRAGMA user_version = 1`

// Scrub leaves nothing that was deleted before the call in the database's files.
//
// secure_delete zeroes a row where it lies. That leaves the versions of its page in the
// log, and the copies that SQLite abandons in a page's unused middle when it moves rows
// between pages. Only VACUUM drops those, which stops all writing for as long as it takes
// to copy the database, and needs room for two more of it. So Scrub zeroes them in the
// file. It reads every page, but holds up writes only for two checkpoints.
func (db *DB) Scrub(ctx context.Context) error {
	db.scrubbing.Lock()
	defer db.scrubbing.Unlock()
	if err := errors.Join(db.rewriteOnce(ctx), db.zeroGaps(ctx)); err != nil {
		return fmt.Errorf("scrub %s: %w", db.path, err)
	}
	return nil
}

// rewriteOnce drops what was deleted without secure_delete.
func (db *DB) rewriteOnce(ctx context.Context) error {
	zeroed, err := Value[bool](db.QueryRow(ctx, `PRAGMA user_version`))
	if err != nil || zeroed {
		return err
	}
	return db.rewrite(ctx)
}

func (db *DB) rewrite(ctx context.Context) error {
	info, err := os.Stat(db.path)
	if err != nil {
		return err
	}
	// To find that out by trying would hold up writes, and fill the disk.
	if free, _, err := diskBytes(db.path); err == nil && free < 2*info.Size() {
		return ErrDiskFull
	}
	return db.withWriter(ctx, func() error {
		if err := db.execOnWriter(ctx, `VACUUM; `+markZeroed); err != nil {
			return err
		}
		return db.emptyLog(ctx, longWait)
	})
}

func (db *DB) zeroGaps(ctx context.Context) error {
	var (
		file pageFile
		hold = holder{pool: pool(db.path, inspecting, 1)}
	)
	defer hold.close()
	err := db.withWriter(ctx, func() (err error) {
		if err := db.holdFile(ctx, &hold); err != nil {
			return err
		}
		file, err = db.openPages()
		return err
	})
	if err != nil {
		return err
	}
	if !file.hasPlainPages {
		hold.release()
		return db.rewrite(ctx)
	}
	if err := file.zeroAllGaps(ctx); err != nil {
		return err
	}

	// What has been written meanwhile is in the log, with the gaps that it was read with.
	err = db.withWriter(ctx, func() error {
		written, err := file.pagesInLog(db.path + logSuffix)
		if err != nil {
			return err
		}
		hold.release()
		if err := db.holdFile(ctx, &hold); err != nil {
			return err
		}
		for _, number := range written {
			if err := file.zeroGaps(number, 1); err != nil {
				return err
			}
		}
		return db.execOnWriter(ctx, `PRAGMA shrink_memory`) // The writer's cache has them too.
	})
	if err != nil {
		return err
	}
	return file.Sync()
}

func (db *DB) openPages() (_ pageFile, err error) {
	if db.pages == nil {
		if db.pages, err = os.OpenFile(db.path, os.O_RDWR, 0); err != nil {
			return pageFile{}, err
		}
	}
	return readPageFile(db.pages)
}

// holdFile brings the database's file up to date, and keeps SQLite from writing to it: no
// checkpoint, of any process, passes a reader that began on an empty log.
func (db *DB) holdFile(ctx context.Context, hold *holder) error {
	if err := db.makingRoom(ctx, func() error { return db.emptyLog(ctx, shortWait) }); err != nil {
		return err
	}
	if err := hold.begin(ctx); err != nil {
		return err
	}
	if hasLog(db.path) {
		return errInUse
	}
	return nil
}

// A holder is a reader that does nothing but stay.
type holder struct {
	pool *sql.DB
	tx   *sql.Tx
}

func (h *holder) begin(ctx context.Context) (err error) {
	// A transaction that its context ended would let go while the file is being written.
	ctx = context.WithoutCancel(ctx)
	if h.tx, err = h.pool.BeginTx(ctx, nil); err != nil {
		return err
	}
	return h.tx.QueryRowContext(ctx, `SELECT count(*) FROM sqlite_schema`).Scan(new(int))
}

func (h *holder) release() {
	if h.tx != nil {
		_ = h.tx.Rollback() // It has changed nothing.
	}
}

func (h *holder) close() {
	h.release()
	_ = h.pool.Close()
}
