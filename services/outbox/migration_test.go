package outbox_test

import (
	"path/filepath"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/test/expect"
)

func TestHoldsOfAnEarlierVersion(t *testing.T) {
	path := filepath.Join(t.TempDir(), "appdata.db")
	released(t, path, func(tx *sqlite.Tx) error {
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
	})

	f := open(t, path)
	for id, kind := range map[string]pb.HoldKind{
		"emptied": pb.HoldKind_HOLD_KIND_UNSPECIFIED, "waiting": pb.HoldKind_HOLD_KIND_RUN_UNFINISHED, "terminal": pb.HoldKind_HOLD_KIND_IN_TERMINAL,
		"moved": pb.HoldKind_HOLD_KIND_MOVED, "limited": pb.HoldKind_HOLD_KIND_USAGE_LIMIT,
	} {
		f.session = id
		current := f.current()
		expect.Equal(t, id, []any{current.GetHoldKind(), current.GetQueueHeld(), current.GetHandedOver()}, []any{kind, id != "emptied", id == "terminal"})
	}
	f.session = "moved"
	f.cancel(f.submit("Never mind."))
	expect.Equal(t, "moved is held after a cancelled message", f.current().GetQueueHeld(), true)
}
