package store

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

const (
	outputExtension  = ".output"
	endsExtension    = ".ends"
	stagingExtension = ".staging"
)

func newFileName() string {
	var name [16]byte
	_, _ = rand.Read(name[:]) // It never fails.
	return hex.EncodeToString(name[:])
}

func (s *Store) path(file, extension string) string { return filepath.Join(s.folder, file+extension) }

// publish makes a file that is whole or absent, whenever the power goes.
func (s *Store) publish(file, extension string, content []byte) error {
	staged, err := os.OpenFile(s.path(file, stagingExtension), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(staged.Name())
	_, err = staged.Write(content)
	if err := errors.Join(err, staged.Sync(), staged.Close()); err != nil {
		return err
	}
	if err := os.Rename(staged.Name(), s.path(file, extension)); err != nil {
		return err
	}
	return syncFolder(s.folder)
}

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// nextGeneration gives an entry a new file. It takes effect when the entry is
// saved; until then the file is unlisted.
func (s *Store) nextGeneration(e *entry, content []byte) error {
	next := entry{key: e.key, title: e.title, file: newFileName(), length: int64(len(content)), generation: e.generation + 1}
	if err := s.publish(next.file, outputExtension, content); err != nil {
		return err
	}
	*e = next
	return nil
}

func (s *Store) unlink(file string) error {
	for _, extension := range []string{outputExtension, endsExtension} {
		if err := os.Remove(s.path(file, extension)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
