package store_test

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/test/expect"
)

func TestHoldsOfAnEarlierVersion(t *testing.T) {
	earlier := fstest.MapFS{}
	for _, name := range []string{"migrations/0001_sessions.sql", "migrations/0002_news.sql"} {
		script, err := os.ReadFile(name)
		expect.NoError(t, err)
		earlier[name] = &fstest.MapFile{Data: script}
	}
	path := filepath.Join(t.TempDir(), "appdata.db")
	db, err := sqlite.Open(t.Context(), path, earlier)
	expect.NoError(t, err)
	expect.NoError(t, db.Write(t.Context(), func(tx *sqlite.Tx) error {
		return tx.Exec(`
			INSERT INTO sessions (id, hold_reason, handed_over, resumes_at, project_id, directory, agent, profile, capabilities,
			                      title, permission_mode, model, reasoning_effort, created_at, active_at)
			SELECT *, '', '', 1, '', '[]', '', 1, '', '', 0, 0 FROM (VALUES
				('emptied', 'The run was stopped.', 0, NULL),
				('waiting', 'The run was stopped.', 0, NULL),
				('terminal', 'It has been handed to a terminal.', 1, NULL),
				('moved', 'The worktree /a is gone, so this session has moved to /b.', 0, NULL),
				('limited', 'No more.', 0, 1));
			INSERT INTO messages (id, session_id, operation_id, digest, request_id, send_mode, speed_mode, replaces, state, created_at, text)
			VALUES ('message', 'waiting', '', x'', '', 1, 0, '', 1, 0, 'Text.')`)
	}))
	expect.NoError(t, db.Close())

	upgraded, err := store.Open(t.Context(), path)
	expect.NoError(t, err)
	defer upgraded.Close()
	f := &fixture{Store: upgraded, t: t}
	for id, held := range map[string]bool{"emptied": false, "waiting": true, "terminal": true, "moved": true, "limited": true} {
		f.session = id
		expect.Equal(t, id+" is held", f.current().GetQueueHeld(), held)
	}
	f.session = "moved"
	f.cancel(f.submit("Never mind."))
	expect.Equal(t, "moved is held after a cancelled message", f.current().GetQueueHeld(), true)
}
