package store

import (
	"context"
	"errors"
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
	files, err := s.fileNames(ctx, `SELECT file FROM doomed_files`)
	if err != nil || len(files) == 0 {
		return err
	}
	for _, file := range files {
		if err := s.unlink(file); err != nil {
			return err
		}
	}
	return s.db.Write(ctx, func(tx *sqlite.Tx) error {
		return tx.Exec(`DELETE FROM doomed_files WHERE file IN (SELECT value FROM json_each(?))`, sqlite.List(&files))
	})
}

// Prune deletes the bytes of outputs that were complete before a time. It removes
// the files first, so that it needs no free space.
func (s *Store) Prune(ctx context.Context, before time.Time) error {
	if err := s.pruneUnlisted(ctx, before); err != nil {
		return err
	}
	files, err := s.fileNames(ctx, `SELECT file FROM outputs WHERE completed_at < ? AND NOT pruned`, before.UnixMicro())
	if err != nil {
		return err
	}
	for _, file := range files {
		if err := s.unlink(file); err != nil {
			return err
		}
	}
	return s.db.Erase(context.WithoutCancel(ctx), func(tx *sqlite.Tx) error {
		return tx.Exec(`UPDATE outputs SET pruned = 1 WHERE file IN (SELECT value FROM json_each(?))`, sqlite.List(&files))
	})
}

// Usage reports the space that is used and free.
func (s *Store) Usage(ctx context.Context) (usage *pb.GetStorageResponse, err error) {
	usage = &pb.GetStorageResponse{MaxOutputBytes: s.limits.MaxOutputBytes, MinFreeBytes: s.limits.MinFreeBytes}
	if usage.FreeBytes, err = s.freeBytes(); err != nil {
		return nil, err
	}
	return usage, s.db.QueryRow(ctx, `SELECT count(*), coalesce(sum(byte_length + coalesce(ends_length, 0)), 0) FROM outputs WHERE NOT pruned`).
		Scan(&usage.OutputCount, &usage.UsedBytes)
}

// sweep clears up after a crash. What it cannot mend, on a full disk say, must
// not keep the other outputs from being served.
func (s *Store) sweep(ctx context.Context) error {
	open, err := s.keys(ctx, `completed_at IS NULL`)
	if err != nil {
		return err
	}
	problems := []error{s.removeDoomed(ctx), s.removeStaging(), s.removeUnsent(ctx)}
	for _, key := range open {
		e, err := s.load(ctx, key)
		if err != nil {
			return err
		}
		file, err := s.recoverFile(ctx, e)
		if err == nil {
			err = file.Close()
		}
		problems = append(problems, err)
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
	names, err := s.fileNames(ctx, `SELECT file FROM outputs`)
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

func (s *Store) fileNames(ctx context.Context, query string, args ...any) ([]string, error) {
	return sqlite.Select(ctx, s.db, sqlite.Value[string], query, args...)
}
