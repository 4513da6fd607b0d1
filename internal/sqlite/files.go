package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
)

// The endings of the files that SQLite keeps beside a database.
const (
	logSuffix   = "-wal"
	indexSuffix = "-shm"
)

// An identity is the files that the connections have open. Either may be nil.
type identity struct{ file, log fs.FileInfo }

func identify(path string) identity {
	file, _ := os.Stat(path)
	log, _ := os.Stat(path + logSuffix)
	return identity{file, log}
}

// isLost reports whether a path has ceased to name a file that is open. Writes to such a
// file succeed, and vanish with the process.
func isLost(path string, open fs.FileInfo) bool {
	if open == nil {
		return false
	}
	named, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(named, open)
}

// checkFile fails for as long as the database's file is lost.
func (db *DB) checkFile() error {
	if !isLost(db.path, db.opened.file) {
		return nil
	}
	return fault.Internal.Because(reason.DataRemoved,
		"%s was deleted, moved or replaced while Homebase was running, so nothing more is stored. Start Homebase again.", db.path)
}

// checkCommit ends all writing if the file was lost during a transaction. Should it come
// back, it would hold a change that the caller takes for undone.
func (db *DB) checkCommit() error {
	err := db.checkFile()
	if err != nil {
		db.failure.CompareAndSwap(nil, fault.From(err))
	}
	return err
}

// replaceLostLog saves what is in a lost log, which the writer still has open, and begins
// a new one.
func (db *DB) replaceLostLog(ctx context.Context) error {
	if !isLost(db.path+logSuffix, db.opened.log) {
		return nil
	}
	if err := db.emptyLog(ctx, longWait); err != nil {
		return fmt.Errorf("save the deleted log of %s: %w", db.path, err)
	}
	return db.reconnect(ctx)
}

// reconnect closes every connection before it opens one, since they share their files.
func (db *DB) reconnect(ctx context.Context) error {
	db.reading.Lock()
	defer db.reading.Unlock()
	db.readers.SetMaxIdleConns(0)
	db.readers.SetMaxIdleConns(maxReaders)
	db.writer.SetMaxIdleConns(0)
	db.writer.SetMaxIdleConns(1)
	err := db.writer.PingContext(context.WithoutCancel(ctx))
	db.opened.log = identify(db.path).log
	return err
}

// checkWritable names the file or folder that keeps a database from being written.
func checkWritable(path string) error {
	restoreCompanionModes(path)
	for _, name := range []string{path, path + logSuffix, path + indexSuffix, filepath.Dir(path)} {
		if err := unix.Access(name, unix.W_OK); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fault.Internal.Because(reason.DatabaseReadOnly, "%s cannot be written (%v), so nothing can be stored. Make it writable and try again.", name, err)
		}
	}
	return nil
}

// restoreCompanionModes lets the log and its index be written if the database can be.
// SQLite makes them with the database's mode, so they outlast its being read-only.
func restoreCompanionModes(path string) {
	info, err := os.Stat(path)
	if err != nil || unix.Access(path, unix.W_OK) != nil {
		return
	}
	for _, name := range []string{path + logSuffix, path + indexSuffix} {
		if errors.Is(unix.Access(name, unix.W_OK), fs.ErrPermission) {
			_ = os.Chmod(name, info.Mode()) // If it fails, checkWritable names the file.
		}
	}
}
