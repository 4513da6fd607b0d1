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
	reserveBytes = 16 << 20
	// spareBytes is what filling the reserve leaves free.
	spareBytes = 256 << 10
)

func reservePath(database string) string { return filepath.Join(filepath.Dir(database), "reserve") }

func releaseReserve(database string) { _ = os.Remove(reservePath(database)) }

// Reserve sets room aside for Erase to use on a full disk, as far as there is any.
func (db *DB) Reserve() error {
	var held int64
	if info, err := os.Stat(reservePath(db.path)); err == nil {
		held = info.Size()
	}
	free, err := freeBytes(db.path)
	missing := min(reserveBytes-held, free-spareBytes)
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

func freeBytes(path string) (int64, error) {
	var disk syscall.Statfs_t
	err := syscall.Statfs(path, &disk)
	return int64(disk.Bavail * uint64(disk.Bsize)), err
}
