package sqlite_test

import (
	"os"
	"testing"

	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/namespace"
)

func TestWritesAgainOnceItIsWritable(t *testing.T) {
	if !namespace.AsUser(t) {
		return
	}
	for _, crashed := range []bool{false, true} {
		for _, restarted := range []bool{false, true} {
			path := stored(t, crashed, notes)
			check := func() string { return expect.Reason(nil, sqlite.Check(t.Context(), path, schemaOf(notes))) }
			expect.NoError(t, os.Chmod(path, 0o400))
			db := open(t, path, notes)
			expect.Equal(t, "reading, writing and checking", []string{expect.Reason(count(t, db)), expect.Reason(nil, write(t, db)), check()},
				[]string{"", "DATABASE_READ_ONLY", "DATABASE_READ_ONLY"})

			if restarted {
				expect.NoError(t, db.Close())
			}
			expect.NoError(t, os.Chmod(path, 0o600))
			if restarted {
				db = open(t, path, notes)
			}
			expect.NoError(t, write(t, db))
			found, err := count(t, db)
			expect.NoError(t, err)
			expect.Equal(t, "notes and the check", []any{found, check()}, []any{202, ""})
			expect.NoError(t, db.Close())
		}
	}
}
