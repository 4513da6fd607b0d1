package remote

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/durable"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/internal/sealed"
)

const (
	namePattern = `^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`
	extension   = ".json"
)

// A Store holds the computers by the names that the user gave them, a private file
// for each.
type Store struct{ Dir home.Dir }

func (s Store) folder() string { return s.Dir.Data("remotes") }

func (s Store) path(name string) (string, error) {
	if !regexp.MustCompile(namePattern).MatchString(name) {
		// Not quoted, since it may be a link in the wrong place.
		return "", fault.Invalid.New("A remote's name is up to 64 letters, digits, dots, dashes and underscores, and starts with a letter or digit.")
	}
	return filepath.Join(s.folder(), name+extension), nil
}

// read returns an empty entry if there is no file.
func (s Store) read(name string) (computer Computer, err error) {
	path, err := s.path(name)
	if err != nil {
		return computer, err
	}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return computer, nil
	}
	if err == nil && json.Unmarshal(content, &computer) != nil {
		err = fmt.Errorf("%s is damaged; remove it and pair again", path)
	}
	return computer, err
}

// Find returns a computer that is paired.
func (s Store) Find(name string) (Computer, error) {
	computer, err := s.read(name)
	if err == nil && computer.Pass == "" {
		err = fault.NotFound.Because(reason.UnknownRemote, "No remote is named %q. `homebase remote list` lists them.", name)
	}
	return computer, err
}

// Names returns the names in order, with those that cannot be read.
func (s Store) Names() (names []string, _ error) {
	entries, err := os.ReadDir(s.folder())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), extension); ok {
			if _, err := s.Find(name); !fault.Is(err, fault.NotFound) {
				names = append(names, name)
			}
		}
	}
	return names, nil
}

// Reserve returns a name's entry, which for a new one is only a key. It is stored
// before pairing, so that a second try replaces whatever the first one paired, and
// a full disk shows while the old pairing still holds.
func (s Store) Reserve(name string) (Computer, error) {
	computer, err := s.read(name)
	if err == nil && computer.Key.Private == nil {
		computer.Key, err = sealed.NewKey()
	}
	if err != nil {
		return computer, err
	}
	return computer, s.Save(name, computer)
}

// Save replaces a name's entry, wholly or not at all.
func (s Store) Save(name string, computer Computer) error {
	path, err := s.path(name)
	if err != nil {
		return err
	}
	if err := errors.Join(s.Dir.Create(), os.MkdirAll(s.folder(), 0o700)); err != nil {
		return err
	}
	content, err := json.Marshal(computer)
	if err != nil {
		return err
	}
	return durable.Replace(path, content)
}

// Forget deletes a name's entry.
func (s Store) Forget(name string) error {
	path, err := s.path(name)
	if err != nil {
		return err
	}
	return os.Remove(path)
}
