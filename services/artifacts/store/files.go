package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/homebase/homebase/internal/durable"
	"github.com/homebase/homebase/internal/sqlite"
)

const (
	outputExtension = ".output"
	endsExtension   = ".ends"
)

// filePrefix begins the names of a session's files, so that they can be found without the
// catalogue.
func filePrefix(sessionID string) string {
	digest := sha256.Sum256([]byte(sessionID))
	return hex.EncodeToString(digest[:8])
}

func newFileName(sessionID string) string {
	var rest [8]byte
	_, _ = rand.Read(rest[:]) // It never fails.
	return filePrefix(sessionID) + hex.EncodeToString(rest[:])
}

func (s *Store) path(file, extension string) string { return filepath.Join(s.folder, file+extension) }

// restoreFolder makes the folder again if the user has deleted it to free space.
func (s *Store) restoreFolder() error { return os.MkdirAll(s.folder, 0o700) }

// nextGeneration gives an entry a new file. It takes effect when the entry is
// saved; until then the file is unlisted.
func (s *Store) nextGeneration(e *entry, content []byte) error {
	next := entry{key: e.key, title: e.title, file: newFileName(e.key.GetSessionId()), length: int64(len(content)), generation: e.generation + 1}
	if err := s.restoreFolder(); err != nil {
		return err
	}
	if err := durable.Replace(s.path(next.file, outputExtension), content); err != nil {
		return err
	}
	*e = next
	return nil
}

// unlinkListed removes the files that a query names, and returns those names.
func (s *Store) unlinkListed(ctx context.Context, query string, args ...any) ([]string, error) {
	files, err := sqlite.Select(ctx, s.db, sqlite.Value[string], query, args...)
	for _, file := range files {
		if err := s.unlink(file); err != nil {
			return nil, err
		}
	}
	return files, err
}

func (s *Store) unlink(file string) error {
	for _, extension := range []string{outputExtension, endsExtension} {
		err := os.Remove(s.path(file, extension))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func hashRange(file *os.File, offset, length int64) ([]byte, error) {
	digest := sha256.New()
	_, err := io.Copy(digest, io.NewSectionReader(file, offset, length))
	return digest.Sum(nil), err
}
