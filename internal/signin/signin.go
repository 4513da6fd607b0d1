// Package signin lets a browser in. The CLI makes a one-time code, which the
// gateway exchanges for a token of that browser's own.
//
// Each is an empty file, named for its hash. So they outlast a crash of the
// gateway, and a rename spends a code exactly once.
package signin

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"html"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/home"
)

// codeLifetime is how long a code waits to be spent.
const codeLifetime = 10 * time.Minute

// A Store holds the codes and tokens of a running mesh.
type Store struct{ codes, tokens string }

// Of returns the store of a data folder.
func Of(dir home.Dir) Store { return Store{codes: dir.Run("codes"), tokens: dir.Run("tokens")} }

// Reset ends every code and token. A page goes on dialling a port that Homebase
// has left, and whoever listens there next must gain nothing from it.
func (s Store) Reset() error {
	for _, folder := range []string{s.codes, s.tokens} {
		if err := os.RemoveAll(folder); err != nil {
			return fmt.Errorf("sign the browsers out: %w", err)
		}
	}
	return nil
}

// NewCode returns a code that Redeem accepts once.
func (s Store) NewCode() (string, error) {
	code := rand.Text()
	return code, s.write(pathOf(s.codes, code), "")
}

// Redirect returns a private file that leads a browser to a link, since any user
// could read the link among the browser's arguments.
func (s Store) Redirect(link string) (path string, err error) {
	path = filepath.Join(s.codes, rand.Text()+".html")
	return path, s.write(path, `<meta http-equiv="refresh" content="0; url=`+html.EscapeString(link)+`">`)
}

// write puts a file among the codes, and removes those that have expired.
func (s Store) write(path, content string) error {
	entries, _ := os.ReadDir(s.codes) // There may be none yet.
	for _, entry := range entries {
		if old := filepath.Join(s.codes, entry.Name()); !isFresh(old) {
			_ = os.Remove(old)
		}
	}
	if err := os.MkdirAll(s.codes, 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o600)
}

// Redeem spends a code and returns a token that lasts until Reset.
func (s Store) Redeem(code string) (string, error) {
	if unspent := pathOf(s.codes, code); isFresh(unspent) {
		if err := os.MkdirAll(s.tokens, 0o700); err != nil {
			return "", err
		}
		token := rand.Text()
		if err := os.Rename(unspent, pathOf(s.tokens, token)); !errors.Is(err, fs.ErrNotExist) {
			return token, err
		}
	}
	return "", fault.Unauthorized.Because(reason.LinkExpired, "This link has been used or has expired. `homebase open` makes a new one.")
}

// Admits reports whether Redeem gave out a token.
func (s Store) Admits(token string) bool {
	_, err := os.Stat(pathOf(s.tokens, token))
	return err == nil
}

// Era names the time since the last Reset, for whatever must end with the tokens.
// Only the gateway calls it.
func (s Store) Era() (string, error) {
	path := filepath.Join(s.tokens, "era")
	if era, err := os.Readlink(path); !errors.Is(err, fs.ErrNotExist) {
		return era, err
	}
	if err := os.MkdirAll(s.tokens, 0o700); err != nil {
		return "", err
	}
	era := rand.Text()
	return era, os.Symlink(era, path) // Unlike a file, a link is never half written.
}

func pathOf(folder, secret string) string {
	return filepath.Join(folder, fmt.Sprintf("%x", sha256.Sum256([]byte(secret))))
}

func isFresh(path string) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()) < codeLifetime
}
