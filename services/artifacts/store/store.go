// Package store keeps each output in a file, and a catalogue that says how much
// of each file counts. Whatever a crash leaves, the two can be made to agree.
package store

import (
	"context"
	"embed"
	"errors"
	"hash/maphash"
	"os"
	"sync"
	"syscall"

	"github.com/dustin/go-humanize"

	"github.com/homebase/homebase/internal/sqlite"
)

//go:embed migrations
var schema embed.FS

// Limits bound what is stored. An output that meets one is marked incomplete.
type Limits struct{ MaxOutputBytes, MinFreeBytes int64 }

// A Store is the catalogue and its folder of files.
type Store struct {
	db                  *sqlite.DB
	folder, attachments string
	limits              Limits

	seed  maphash.Seed
	locks [64]sync.Mutex
	// uploading is apart from those, so that hashing a file holds up no output.
	uploading sync.Mutex
}

// Check reports whether the database at a path is damaged or too new.
func Check(ctx context.Context, path string) error { return sqlite.Check(ctx, path, schema) }

// Open opens or creates a store, and clears up after any crash.
func Open(ctx context.Context, catalogue, folder, attachments string, limits Limits) (*Store, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	db, err := sqlite.Open(ctx, catalogue, schema)
	if err != nil {
		return nil, err
	}
	s := &Store{db: db, folder: folder, attachments: attachments, limits: limits, seed: maphash.MakeSeed()}
	if err := s.sweep(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return s, nil
}

// Close closes the store.
func (s *Store) Close() error { return s.db.Close() }

// lock keeps recovery from mistaking an append in progress for a crash.
func (s *Store) lock(id string) (unlock func()) {
	mu := &s.locks[maphash.String(s.seed, id)%uint64(len(s.locks))]
	mu.Lock()
	return mu.Unlock
}

// fit returns as much of data as the limits allow after length bytes, and a
// notice if that is not all.
func (s *Store) fit(length int64, data []byte) (_ []byte, notice string, err error) {
	free, err := s.freeBytes()
	switch room := max(0, s.limits.MaxOutputBytes-length); {
	case err != nil || len(data) == 0:
		return data, "", err
	case free < s.limits.MinFreeBytes:
		return nil, "Output is not stored while less than " + size(s.limits.MinFreeBytes) + " of the disk is free.", nil
	case int64(len(data)) > room:
		return data[:room], "Only the first " + size(s.limits.MaxOutputBytes) + " of a command's output is stored.", nil
	default:
		return data, "", nil
	}
}

func (s *Store) freeBytes() (int64, error) {
	if err := s.restoreFolder(); err != nil {
		return 0, err
	}
	var disk syscall.Statfs_t
	err := syscall.Statfs(s.folder, &disk)
	return int64(disk.Bavail * uint64(disk.Bsize)), err
}

func size(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
