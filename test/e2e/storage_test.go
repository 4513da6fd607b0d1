package e2e_test

import (
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	_ "github.com/homebase/homebase/internal/sqlite" // The driver.
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
)

// internal/sqlite tries every kind of damage. This is what the user is told.
func TestUnusableDatabasesAreReportedAndLeftAlone(t *testing.T) {
	m := harness.Start(t)
	s := m.NewSession(codex, harness.Ask)
	m.MustCLI("down")
	m.MustCLI("relay", "account", "add", "family")

	rewrite := func(change func(string) string) func(string) {
		return func(path string) { m.Write(path, change(m.Read(path))) }
	}
	fromTheFuture := func(path string) {
		db, err := sql.Open("sqlite3", path)
		expect.NoError(t, err)
		_, err = db.ExecContext(m.Ctx, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (1000, 1)`)
		expect.NoError(t, errors.Join(err, db.Close()))
	}
	mesh := [][]string{{"up", "--detach", "--listen=127.0.0.1:0"}, {"doctor"}}
	for name, c := range map[string]struct {
		spoil    func(path string)
		says     string
		commands [][]string
	}{
		"appdata.db": {rewrite(func(was string) string {
			middle := len(was) / 2 &^ 4095
			return was[:middle] + strings.Repeat("x", 4096) + was[middle+4096:]
		}), "is damaged", mesh},
		"artifacts.db":    {rewrite(func(string) string { return "" }), "it is empty", mesh},
		"files.db":        {rewrite(func(was string) string { return was[:len(was)/2] }), "is damaged", mesh},
		"gateway.db":      {fromTheFuture, "newer version", mesh},
		"relay-server.db": {fromTheFuture, "newer version", [][]string{{"relay", "serve", "--listen=127.0.0.1:0"}, {"relay", "account", "list"}}},
	} {
		path := m.Dir().Data(name)
		digest := func() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(m.Read(path)))) }
		sound := m.Read(path)
		c.spoil(path)
		spoiled := digest()
		for _, command := range c.commands {
			result := m.CLI(command...)
			expect.Contains(t, fmt.Sprint(command), result.Stderr, path, c.says, "left as it is")
			expect.Equal(t, "status", result.Status, 1)
			expect.Equal(t, name, digest(), spoiled)
		}
		expect.NoError(t, os.WriteFile(path, []byte(sound), 0o600))
	}
	m.Up()
	expect.Equal(t, "the session, once all is restored", s.Get().GetId(), s.ID)
}
