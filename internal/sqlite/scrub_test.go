package sqlite_test

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/test/expect"
)

const (
	entries      = `CREATE TABLE entries (id INTEGER PRIMARY KEY, word TEXT, text TEXT); CREATE INDEX entries_by_text ON entries (text)`
	secret, kept = "xylophone", "marimba"
	deleteSecret = `DELETE FROM entries WHERE word = '` + secret + `'`
)

// churn writes entries over one another, at lengths that make SQLite move them between
// pages. It records each entry's text in texts.
func churn(exec func(string, ...any) error, random *rand.Rand, texts map[int]string, count int, words ...string) error {
	for range count {
		id, word := random.IntN(2000), words[random.IntN(len(words))]
		repeats := 1 + random.IntN(60)
		if random.IntN(50) == 0 {
			repeats *= 30 // More than a page.
		}
		texts[id] = fmt.Sprint(random.Int(), strings.Repeat(" "+word, repeats))
		if err := exec(`REPLACE INTO entries VALUES (?, ?, ?)`, id, word, texts[id]); err != nil {
			return err
		}
	}
	return nil
}

// holders names the files under a folder that hold the secret. It reads in another process,
// since closing a file would drop this one's locks.
func holders(t *testing.T, folder string) []string {
	t.Helper()
	grep := exec.CommandContext(t.Context(), "grep", "-rlF", secret, ".")
	grep.Dir = folder
	found, _ := grep.Output()
	expect.Equal(t, "grep worked", grep.ProcessState.ExitCode() < 2, true)
	return slices.Sorted(strings.FieldsSeq(strings.ReplaceAll(string(found), "./", "")))
}

func run(t *testing.T, db *sqlite.DB, statement string) {
	t.Helper()
	expect.NoError(t, db.Erase(t.Context(), func(tx *sqlite.Tx) error { return tx.Exec(statement) }))
}

func expectEntries(t *testing.T, db *sqlite.DB, want map[int]string) {
	t.Helper()
	verdict, err := sqlite.Value[string](db.QueryRow(t.Context(), `PRAGMA integrity_check`))
	expect.NoError(t, err)
	expect.Equal(t, "the check", verdict, "ok")
	got := map[int]string{}
	_, err = sqlite.Select(t.Context(), db, func(row sqlite.Scanner) (id int, err error) {
		var text string
		err = row.Scan(&id, &text)
		got[id] = text
		return id, err
	}, `SELECT id, text FROM entries`)
	expect.NoError(t, err)
	maps.DeleteFunc(want, func(_ int, text string) bool { return strings.Contains(text, secret) })
	expect.Equal(t, "the other entries", got, want)
}

func TestScrubLeavesNothingDeletedAndAllElse(t *testing.T) {
	for name, busy := range map[string]bool{"at rest": false, "among writes": true} {
		t.Run(name, func(t *testing.T) {
			folder, random, texts := t.TempDir(), rand.New(rand.NewPCG(1, 2)), map[int]string{}
			path := filepath.Join(folder, "entries.db")
			db := open(t, path, entries)
			write := func(count int, words ...string) error {
				return db.Write(t.Context(), func(tx *sqlite.Tx) error { return churn(tx.Exec, random, texts, count, words...) })
			}
			expect.NoError(t, write(8000, secret, kept, kept, kept))
			run(t, db, deleteSecret)
			expect.NoError(t, db.Close())
			expect.Equal(t, "what secure_delete alone leaves", holders(t, folder), []string{"entries.db"})

			db = open(t, path, entries)
			defer db.Close()
			// This fills the writer's cache with pages as they are before the scrub.
			run(t, db, `SELECT max(text || '') FROM entries INDEXED BY entries_by_text`)
			scrubbing, stop := context.WithCancel(t.Context())
			var writing sync.WaitGroup
			writing.Go(func() {
				for busy && scrubbing.Err() == nil {
					if err := write(20, kept); err != nil {
						t.Error(err)
					}
				}
			})
			err := db.Scrub(t.Context())
			stop()
			writing.Wait()
			expect.NoError(t, err)
			expect.Equal(t, "after a scrub", holders(t, folder), nil)

			expect.NoError(t, write(500, kept))
			expect.Equal(t, "after more writes", holders(t, folder), nil)
			expectEntries(t, db, texts)
		})
	}
}

// writeCarelessly does what versions without secure_delete did.
func writeCarelessly(t *testing.T, path, first string, texts map[int]string) {
	t.Helper()
	expect.NoError(t, open(t, path, entries).Close())
	plain, err := sql.Open("sqlite3", path+"?_synchronous=OFF")
	expect.NoError(t, err)
	defer plain.Close()
	exec := func(statement string, args ...any) error {
		_, err := plain.ExecContext(t.Context(), statement, args...)
		return err
	}
	expect.NoError(t, exec(first))
	expect.NoError(t, churn(exec, rand.New(rand.NewPCG(3, 4)), texts, 3000, secret, kept))
}

func TestErasesFromOlderDatabasesAndTheirBackups(t *testing.T) {
	for name, first := range map[string]string{
		"as released":      `PRAGMA user_version = 0`,
		"with auto_vacuum": `PRAGMA user_version = 0; PRAGMA auto_vacuum = FULL; VACUUM`,
	} {
		t.Run(name, func(t *testing.T) {
			folder, texts := t.TempDir(), map[int]string{}
			path := filepath.Join(folder, "entries.db")
			writeCarelessly(t, path, first, texts)
			db := open(t, path, entries, `PRAGMA user_version = 0`)
			defer db.Close()
			for _, name := range []string{"entries.db.0", "entries.db.partial", "others.db.1"} {
				expect.NoError(t, os.WriteFile(filepath.Join(folder, "backups", name), bytes.Repeat([]byte(secret), 100), 0o600))
			}

			run(t, db, deleteSecret)
			expect.NoError(t, db.Scrub(t.Context()))
			expect.NoError(t, db.EraseFromBackups(t.Context(), func(tx *sqlite.Tx) error { return tx.Exec(deleteSecret) }))
			expect.Equal(t, "what is left", holders(t, folder), []string{"backups/others.db.1"})
			expectEntries(t, db, texts)

			left, err := fs.Glob(os.DirFS(folder), "backups/entries*")
			expect.NoError(t, err)
			expect.Equal(t, "the backups", left, []string{"backups/entries.db.1"})
			restored := open(t, filepath.Join(folder, left[0]), entries)
			defer restored.Close()
			expectEntries(t, restored, texts)
		})
	}
}

func TestScrubSaysSoIfAReaderKeepsTheLog(t *testing.T) {
	folder := t.TempDir()
	db := open(t, filepath.Join(folder, "entries.db"), entries)
	defer db.Close()
	run(t, db, `INSERT INTO entries VALUES (1, '`+secret+`', '')`)
	expect.NoError(t, db.Read(t.Context(), func(tx *sqlite.Tx) error {
		err := tx.QueryRow(`SELECT count(*) FROM entries`).Scan(new(int))
		run(t, db, deleteSecret)
		expect.Contains(t, "the scrub", fmt.Sprint(db.Scrub(t.Context())), "using the log")
		return err
	}))
	expect.NoError(t, db.Scrub(t.Context()))
	expect.Equal(t, "once it has gone", holders(t, folder), nil)
}

func TestForeignKeysAreOffOnlyWhileAParentIsErased(t *testing.T) {
	db := open(t, filepath.Join(t.TempDir(), "family.db"), `
		CREATE TABLE parents (id INTEGER PRIMARY KEY); CREATE TABLE notes (text REFERENCES parents ON DELETE CASCADE);
		INSERT INTO parents VALUES (1), (2); INSERT INTO notes VALUES (1), (2)`)
	defer db.Close()
	expect.NoError(t, db.EraseParent(t.Context(), func(tx *sqlite.Tx) error { return tx.Exec(`DELETE FROM parents WHERE id = 1`) }))
	refusal := errors.New("no")
	expect.Equal(t, "a failure", errors.Is(db.EraseParent(t.Context(), func(*sqlite.Tx) error { return refusal }), refusal), true)
	run(t, db, `DELETE FROM parents`)
	left, err := sqlite.Select(t.Context(), db, sqlite.Value[int], `SELECT text FROM notes`)
	expect.NoError(t, err)
	expect.Equal(t, "the children", left, []int{1})
}
