// Package durable writes files that are whole or absent, whenever the power goes.
package durable

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// StagingExtension ends the name of a file that a crash may leave beside the target.
const StagingExtension = ".staging"

// Replace writes a private file, in place of any that is there.
func Replace(path string, content []byte) error { return publish(path, content, os.Rename) }

// Create writes a private file unless there is one, so that two processes that race
// agree on its content.
func Create(path string, content []byte) error {
	if err := publish(path, content, os.Link); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func publish(path string, content []byte, name func(staged, path string) error) error {
	staged, err := os.CreateTemp(filepath.Dir(path), "*"+StagingExtension)
	if err != nil {
		return err
	}
	defer os.Remove(staged.Name())
	_, err = staged.Write(content)
	if err := errors.Join(err, staged.Sync(), staged.Close()); err != nil {
		return err
	}
	if err := name(staged.Name(), path); err != nil {
		return err
	}
	return SyncFolder(filepath.Dir(path))
}

// SyncFolder makes the names in a folder last.
func SyncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
