package home

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
)

// Token returns the gateway's bearer token, which it makes on first use.
func (d Dir) Token() (string, error) {
	path := d.Data("token")
	stored, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := d.publishToken(path); err != nil {
			return "", fmt.Errorf("make the token: %w", err)
		}
		stored, err = os.ReadFile(path)
	}
	token := strings.TrimSpace(string(stored))
	if err == nil && token == "" {
		err = fmt.Errorf("%s is empty; remove it to get a new token", path)
	}
	return token, err
}

// publishToken links a finished file into place, so that two processes that
// race agree on one token.
func (d Dir) publishToken(path string) error {
	staged, err := os.CreateTemp(d.Data(""), "token-*")
	if err != nil {
		return err
	}
	defer os.Remove(staged.Name())
	_, err = fmt.Fprintln(staged, rand.Text())
	if err := errors.Join(err, staged.Sync(), staged.Close()); err != nil {
		return err
	}
	if err := os.Link(staged.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
