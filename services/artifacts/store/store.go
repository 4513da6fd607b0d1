// Package store keeps each output in a file, and a catalogue that says how much
// of each file counts. Whatever a crash leaves, the two can be made to agree.
package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"

	"github.com/dustin/go-humanize"

	"github.com/homebase/homebase/internal/keyed"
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

	// commands guards each output's row and files, by its command's id. It keeps recovery
	// from mistaking an append in progress for a crash.
	commands keyed.Mutex[string]
	// uploading guards all attachments. It is separate, so that hashing one holds up no output.
	uploading sync.Mutex
}

// Check reports whether the database at a path is damaged or too new.
func Check(ctx context.Context, path string) error { return sqlite.Check(ctx, path, schema) }

// Open opens or creates a store, and clears up after any crash.
func Open(ctx context.Context, catalogue, folder, attachments string, limits Limits) (*Store, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, fmt.Errorf("create the folder for outputs: %w", err)
	}
	db, err := sqlite.Open(ctx, catalogue, schema)
	if err != nil {
		return nil, err
	}
	s := &Store{db: db, folder: folder, attachments: attachments, limits: limits}
	if err := s.sweep(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return s, nil
}

// Close closes the store.
func (s *Store) Close() error { return s.db.Close() }

// fit returns as much of data as may be stored after length bytes, and a notice if
// that is not all.
func (l Limits) fit(free, length int64, data []byte) (_ []byte, notice string) {
	switch room := max(0, l.MaxOutputBytes-length); {
	case len(data) > 0 && free < l.MinFreeBytes:
		return nil, "Output is not stored while less than " + size(l.MinFreeBytes) + " of the disk is free."
	case int64(len(data)) > room:
		return data[:room], "Only the first " + size(l.MaxOutputBytes) + " of a command's output is stored."
	default:
		return data, ""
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
