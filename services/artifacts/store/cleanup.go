package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/durable"
	"github.com/homebase/homebase/internal/sqlite"
)

// unlistedGrace spares a file whose row may be about to be written.
const unlistedGrace = time.Hour

func (s *Store) removeDoomed(ctx context.Context) error {
	files, err := s.unlinkListed(ctx, `SELECT file FROM doomed_files`)
	if err != nil || len(files) == 0 {
		return err
	}
	return s.db.Exec(ctx, `DELETE FROM doomed_files WHERE file IN (SELECT value FROM json_each(?))`, sqlite.List(&files))
}

// Prune deletes the bytes of outputs that were complete before a time. It removes
// the files first, so that it needs no free space.
func (s *Store) Prune(ctx context.Context, before time.Time) error {
	if err := s.pruneUnlisted(ctx, before); err != nil {
		return err
	}
	files, err := s.unlinkListed(ctx, `SELECT file FROM outputs WHERE completed_at < ? AND NOT pruned`, before.UnixMicro())
	if err != nil {
		return err
	}
	return s.db.Erase(context.WithoutCancel(ctx), func(tx *sqlite.Tx) error {
		return tx.Exec(`UPDATE outputs SET pruned = 1 WHERE file IN (SELECT value FROM json_each(?))`, sqlite.List(&files))
	})
}

// Usage reports the space that is used and free.
func (s *Store) Usage(ctx context.Context) (*pb.GetStorageResponse, error) {
	free, err := s.freeBytes()
	if err != nil {
		return nil, err
	}
	usage := &pb.GetStorageResponse{FreeBytes: free, MaxOutputBytes: s.limits.MaxOutputBytes, MinFreeBytes: s.limits.MinFreeBytes}
	return usage, s.db.QueryRow(ctx, `SELECT count(*), coalesce(sum(byte_length + coalesce(ends_length, 0)), 0) FROM outputs WHERE NOT pruned`).
		Scan(&usage.OutputCount, &usage.UsedBytes)
}

// sweep clears up after a crash. What it cannot fix, on a full disk say, must
// not keep the other outputs from being served.
func (s *Store) sweep(ctx context.Context) error {
	open, err := sqlite.Select(ctx, s.db, scanEntry, selectEntry+`WHERE completed_at IS NULL`)
	if err != nil {
		return fmt.Errorf("list the open outputs: %w", err)
	}
	problems := []error{s.removeDoomed(ctx), s.removeStaging(), s.removeUnsent(ctx)}
	for _, e := range open {
		problems = append(problems, s.recoverEntry(ctx, e))
	}
	if err := errors.Join(problems...); err != nil {
		slog.WarnContext(ctx, "the sweep met problems", "error", err)
	}
	return nil
}

func (s *Store) removeStaging() error {
	return s.removeFiles(func(file fs.DirEntry) bool { return filepath.Ext(file.Name()) == durable.StagingExtension })
}

// pruneUnlisted is never done unasked: a file that this catalogue lacks may be listed
// in one that was lost, or replaced by a backup.
func (s *Store) pruneUnlisted(ctx context.Context, before time.Time) error {
	names, err := sqlite.Select(ctx, s.db, sqlite.Value[string], `SELECT file FROM outputs`)
	if err != nil {
		return err
	}
	listed := make(map[string]bool, len(names))
	for _, name := range names {
		listed[name] = true
	}
	return s.removeFiles(func(file fs.DirEntry) bool {
		extension := filepath.Ext(file.Name())
		if extension != outputExtension && extension != endsExtension || listed[strings.TrimSuffix(file.Name(), extension)] {
			return false
		}
		info, err := file.Info()
		return err == nil && info.ModTime().Before(before) && time.Since(info.ModTime()) > unlistedGrace
	})
}

func (s *Store) removeFiles(match func(fs.DirEntry) bool) error {
	if err := s.restoreFolder(); err != nil {
		return err
	}
	files, err := os.ReadDir(s.folder)
	for _, file := range files {
		if match(file) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(s.folder, file.Name())))
		}
	}
	return err
}
