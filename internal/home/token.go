package home

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/homebase/homebase/internal/durable"
)

// Token returns the gateway's bearer token, which it makes on first use.
func (d Dir) Token() (string, error) {
	path := d.Data("token")
	stored, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := durable.Create(path, []byte(rand.Text()+"\n")); err != nil {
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
