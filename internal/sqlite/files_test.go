package sqlite_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/test/expect"
)

func TestFlushesReachTheDriveOnMacOS(t *testing.T) {
	db := open(t, filepath.Join(t.TempDir(), "notes.db"), notes)
	defer db.Close()
	check := func(tx *sqlite.Tx) error {
		var got [3]int
		err := tx.QueryRow(`SELECT * FROM pragma_fullfsync, pragma_checkpoint_fullfsync, pragma_synchronous`).Scan(&got[0], &got[1], &got[2])
		expect.Equal(t, "fullfsync, checkpoint_fullfsync and synchronous", got, [3]int{1, 1, 2})
		return err
	}
	expect.NoError(t, db.Write(t.Context(), check))
	expect.NoError(t, db.Read(t.Context(), check)) // The last to close makes a checkpoint.
}

func TestNothingIsStoredInALostFile(t *testing.T) {
	for name, lose := range map[string]func(path string) error{
		"deleted":  os.Remove,
		"moved":    func(path string) error { return os.Rename(path, path+".moved") },
		"replaced": func(path string) error { return os.Rename(stored(t, false, notes), path) },
	} {
		t.Run(name, func(t *testing.T) {
			path := stored(t, false, notes)
			db := open(t, path, notes)
			err := db.Write(t.Context(), func(tx *sqlite.Tx) error {
				expect.NoError(t, lose(path))
				return tx.Exec(addNote)
			})
			before := digests(path)
			expect.Equal(t, "during and after", []string{expect.Reason(nil, err), expect.Reason(nil, write(t, db))}, []string{"DATA_REMOVED", "DATA_REMOVED"})
			expect.NoError(t, db.Close())
			expect.Equal(t, "what has its name", digests(path), before)
		})
	}
}

func TestALostLogLosesNothing(t *testing.T) {
	for _, suffixes := range [][]string{{"-wal"}, {"-shm"}, {"-wal", "-shm"}} {
		path := stored(t, false, notes)
		db := open(t, path, notes)
		expect.NoError(t, write(t, db))
		expect.Equal(t, "reading", expect.Reason(count(t, db)), "")
		for _, suffix := range suffixes {
			expect.NoError(t, os.Remove(path+suffix))
		}
		expect.NoError(t, write(t, db))
		expect.NoError(t, write(t, db))

		afterCrash := t.TempDir()
		expect.NoError(t, os.CopyFS(afterCrash, os.DirFS(filepath.Dir(path))))
		for _, db := range []*sqlite.DB{db, open(t, filepath.Join(afterCrash, "notes.db"), notes)} {
			found, err := count(t, db)
			expect.NoError(t, err)
			expect.Equal(t, "notes", found, 204)
			expect.NoError(t, db.Close())
		}
	}
}

func TestADatabaseThatIsPutBackTakesWritesAgain(t *testing.T) {
	path := stored(t, false, notes)
	db := open(t, path, notes)
	expect.NoError(t, os.Rename(path, path+".moved"))
	expect.Equal(t, "while it is away", expect.Reason(nil, write(t, db)), "DATA_REMOVED")
	expect.NoError(t, os.Rename(path+".moved", path))
	expect.NoError(t, write(t, db))
	expect.NoError(t, db.Close())
}
