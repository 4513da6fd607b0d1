package sqlite_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/test/expect"
)

const (
	pageBytes = 4096
	notes     = `CREATE TABLE notes (text TEXT);
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 200) INSERT INTO notes SELECT printf('%0500d', i) FROM n`
	addNote = `INSERT INTO notes VALUES ('one more')`
)

func schemaOf(scripts ...string) fstest.MapFS {
	schema := fstest.MapFS{}
	for i, script := range scripts {
		schema[fmt.Sprintf("migrations/%04d.sql", i+1)] = &fstest.MapFile{Data: []byte(script)}
	}
	return schema
}

func open(t *testing.T, path string, scripts ...string) *sqlite.DB {
	t.Helper()
	db, err := sqlite.Open(t.Context(), path, schemaOf(scripts...))
	expect.NoError(t, err)
	return db
}

func write(t *testing.T, db *sqlite.DB) error {
	return db.Write(t.Context(), func(tx *sqlite.Tx) error { return tx.Exec(addNote) })
}

func count(t *testing.T, db *sqlite.DB) (int, error) {
	return sqlite.Value[int](db.QueryRow(t.Context(), `SELECT count(text) FROM notes`))
}

// stored returns a database of 201 notes. After a crash, the last is only in its log.
func stored(t *testing.T, crashed bool, scripts ...string) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "notes.db")
	expect.NoError(t, open(t, path, scripts...).Close())
	db := open(t, path, scripts...)
	defer db.Close()
	expect.NoError(t, write(t, db))
	if crashed {
		image := t.TempDir()
		expect.NoError(t, os.CopyFS(image, os.DirFS(filepath.Dir(path))))
		return filepath.Join(image, "notes.db")
	}
	return path
}

func digests(path string) string {
	file, _ := os.ReadFile(path)
	log, _ := os.ReadFile(path + "-wal")
	return fmt.Sprintf("%x %x", sha256.Sum256(file), sha256.Sum256(log))
}

func rewrite(t *testing.T, path string, change func([]byte) []byte) {
	t.Helper()
	content, err := os.ReadFile(path)
	expect.NoError(t, err)
	expect.NoError(t, os.WriteFile(path, change(content), 0o600))
}

func spoilAPage(content []byte) []byte {
	copy(content[10*pageBytes:], bytes.Repeat([]byte{0xa5}, pageBytes))
	return content
}

func expectRefused(t *testing.T, path, reason string, scripts ...string) {
	t.Helper()
	before := digests(path)
	_, err := sqlite.Open(t.Context(), path, schemaOf(scripts...))
	for _, err := range []error{err, sqlite.Check(t.Context(), path, schemaOf(scripts...))} {
		expect.Equal(t, fmt.Sprint("reason of ", err), expect.Reason(nil, err), reason)
		expect.Contains(t, "error", err.Error(), path, "left as it is")
	}
	expect.Equal(t, "the file and its log", digests(path), before)
}

func TestUnusableDatabaseIsLeftAsItIs(t *testing.T) {
	for _, crashed := range []bool{false, true} {
		for name, change := range map[string]func([]byte) []byte{
			"garbage":    func([]byte) []byte { return bytes.Repeat([]byte("garbage "), 1000) },
			"zeros":      func(content []byte) []byte { return make([]byte, len(content)) },
			"empty":      func([]byte) []byte { return nil },
			"a header":   func(content []byte) []byte { return content[:100] },
			"truncated":  func(content []byte) []byte { return content[:len(content)/2] },
			"a bad page": spoilAPage,
		} {
			t.Run(fmt.Sprint(name, " crashed=", crashed), func(t *testing.T) {
				path := stored(t, crashed, notes)
				rewrite(t, path, change)
				expectRefused(t, path, "DATABASE_DAMAGED", notes)
				expectRefused(t, path, "DATABASE_DAMAGED", notes, addNote)
			})
		}
		expectRefused(t, stored(t, crashed, notes, addNote), "DATABASE_TOO_NEW", notes)
	}
	path := stored(t, true, notes)
	expect.NoError(t, os.Remove(path))
	expectRefused(t, path, "DATABASE_DAMAGED", notes)
}

// A start reads no pages of a file that looks as we left it, so a failing disk shows later.
func TestDamageThatShowsLaterStopsAllWriting(t *testing.T) {
	path := stored(t, false, notes)
	left, err := os.Stat(path)
	expect.NoError(t, err)
	rewrite(t, path, spoilAPage)
	expect.NoError(t, os.Chtimes(path, left.ModTime(), left.ModTime()))

	db, before := open(t, path, notes), digests(path)
	expect.Equal(t, "reading", expect.Reason(count(t, db)), "DATABASE_DAMAGED")
	expect.Equal(t, "writing", expect.Reason(nil, write(t, db)), "DATABASE_DAMAGED")
	expect.NoError(t, db.Close())
	expectRefused(t, path, "DATABASE_DAMAGED", notes)
	expect.Equal(t, "the file and its log", digests(path), before)
}

func TestBacksUpBeforeMigrating(t *testing.T) {
	path := stored(t, true, notes)
	folder := filepath.Join(filepath.Dir(path), "backups")
	expect.NoError(t, open(t, path, notes, addNote).Close())

	restored := filepath.Join(t.TempDir(), "notes.db")
	expect.NoError(t, os.Link(filepath.Join(folder, "notes.db.1"), restored))
	db := open(t, restored, notes)
	defer db.Close()
	found, err := count(t, db)
	expect.NoError(t, err)
	expect.Equal(t, "notes in the backup, with the one from the log", found, 201)

	expect.NoError(t, open(t, path, notes, addNote, addNote, addNote).Close())
	expect.NoError(t, open(t, path, notes, addNote, addNote, addNote, addNote).Close())
	entries, err := os.ReadDir(folder)
	expect.NoError(t, err)
	var kept []string
	for _, entry := range entries {
		info, err := entry.Info()
		expect.NoError(t, err)
		kept = append(kept, fmt.Sprint(info.Mode(), " ", entry.Name()))
	}
	expect.Equal(t, "backups", kept, []string{"-rw------- notes.db.2", "-rw------- notes.db.4"})
}

func TestFailedBackupOrMigrationChangesNothing(t *testing.T) {
	path := stored(t, false, notes)
	before, obstacle := digests(path), filepath.Join(filepath.Dir(path), "backups")

	expect.NoError(t, os.WriteFile(obstacle, nil, 0o600))
	_, err := sqlite.Open(t.Context(), path, schemaOf(notes, addNote))
	expect.Contains(t, "error", fmt.Sprint(err), path, "could not be backed up")
	expect.Equal(t, "after a failed backup", digests(path), before)

	expect.NoError(t, os.Remove(obstacle))
	_, err = sqlite.Open(t.Context(), path, schemaOf(notes, addNote, `DROP TABLE absent`))
	expect.Contains(t, "error", fmt.Sprint(err), path, "could not be migrated", "0003.sql")
	expect.Equal(t, "after a failed migration", digests(path), before)
}

// goose's own tool begins a table with a row for version 0.
func TestARowForVersionZeroIsNoMigration(t *testing.T) {
	path := stored(t, false, notes)
	db := open(t, path, notes)
	expect.NoError(t, db.Exec(t.Context(), `INSERT INTO goose_db_version (id, version_id, is_applied) VALUES (0, 0, 1)`))
	expect.NoError(t, db.Close())

	db = open(t, path, notes, addNote)
	defer db.Close()
	versions, err := sqlite.Select(t.Context(), db, sqlite.Value[int], `SELECT version_id FROM goose_db_version ORDER BY id`)
	expect.NoError(t, err)
	expect.Equal(t, "versions", versions, []int{0, 1, 2})
}

// A relay and its account commands share one file.
func TestManyMayCreateOneDatabase(t *testing.T) {
	path := filepath.Join(t.TempDir(), "notes.db")
	var opening sync.WaitGroup
	for range 6 {
		opening.Go(func() {
			db, err := sqlite.Open(t.Context(), path, schemaOf(notes))
			if err != nil {
				t.Error(err)
				return
			}
			defer db.Close()
			if found, err := count(t, db); found != 200 {
				t.Error(found, err)
			}
		})
	}
	opening.Wait()
}
