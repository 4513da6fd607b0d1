package sqlite

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
)

// Deleting writes to the log, so it takes room before it gives any. The databases of one
// folder share a file that keeps that room for them.
const (
	maxReserveBytes = 16 << 20
	// maxReserveShare keeps it from taking up a very small disk, whose databases are small too.
	maxReserveShare = 8
	// spareBytes is what filling the reserve leaves free.
	spareBytes = 512 << 10
)

func reservePath(database string) string { return filepath.Join(filepath.Dir(database), "reserve") }

// releaseReserve truncates, which waits for another process that is doing the same. A
// second removal would return before the first had given the room back.
func releaseReserve(database string) {
	if err := os.Truncate(reservePath(database), 0); err != nil {
		_ = os.Remove(reservePath(database))
	}
}

// Reserve sets room aside for Erase to use on a full disk, as far as there is any.
func (db *DB) Reserve() error {
	var held int64
	if info, err := os.Stat(reservePath(db.path)); err == nil {
		held = info.Size()
	}
	free, total, err := diskBytes(db.path)
	missing := min(min(maxReserveBytes, total/maxReserveShare)-held, free-spareBytes)
	if err != nil || missing <= 0 {
		return err
	}
	file, err := os.OpenFile(reservePath(db.path), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = io.CopyN(file, rand.Reader, missing) // Zeros take no room on a disk that compresses.
	return errors.Join(err, file.Close())
}

func diskBytes(path string) (free, total int64, _ error) {
	var disk syscall.Statfs_t
	err := syscall.Statfs(path, &disk)
	return int64(disk.Bavail * uint64(disk.Bsize)), int64(disk.Blocks * uint64(disk.Bsize)), err
}
