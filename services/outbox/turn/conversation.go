package turn

import (
	"cmp"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/queue"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/timeline"
)

// Cleared takes the run's message as delivered, and leaves the conversation behind.
func (run Run) Cleared(tx *store.Tx) error {
	if err := run.Delivered(tx); err != nil {
		return err
	}
	if err := session.Bind(tx, run.SessionID, ""); err != nil {
		return err
	}
	return timeline.Notice(tx, run.SessionID, run.ID, "The conversation was cleared. The agent will not remember what is above.")
}

// Reverted removes a message and all that followed it, but for work that still goes on.
func (run Run) Reverted(tx *store.Tx, replacedID string) error {
	if err := timeline.RemoveFrom(tx, run.SessionID, replacedID); err != nil {
		return err
	}
	err := tx.Exec(`DELETE FROM turns WHERE session_id = ?1 AND NOT open AND number >= (SELECT number FROM turns WHERE session_id = ?1 AND id = ?2)`,
		run.SessionID, replacedID)
	if err != nil {
		return err
	}
	if err := queue.ForgetReplaced(tx, run.ID); err != nil {
		return err
	}
	return timeline.Notice(tx, run.SessionID, run.ID, "A message was replaced, with all that followed it. Files were not restored.")
}

// Unsaved records that the agent's history may lack anything from the run on.
func (run Run) Unsaved(tx *store.Tx) error {
	from, err := sqlite.Value[int64](tx.QueryRow(`
		SELECT coalesce((SELECT position FROM timeline_rows WHERE id = (SELECT message_id FROM runs WHERE id = ?)), seq)
		FROM sessions WHERE id = ?`, run.ID, run.SessionID))
	if err != nil {
		return err
	}
	owner, err := session.Get(tx, run.SessionID)
	if err != nil {
		return err
	}
	// A recap that was sent in these runs is lost with them.
	earlier, err := awaitingRecap(tx, owner, from)
	if err != nil {
		return err
	}
	err = session.Update(tx, run.SessionID, func(r *session.Record) {
		r.UnsavedFrom = cmp.Or(earlier, from)
		r.RecappedIn = ""
	})
	if err != nil {
		return err
	}
	return timeline.Notice(tx, run.SessionID, run.ID, "The agent could not save this conversation, because its disk is full. "+
		"Free some space. Your next message will remind it of what was said and done.")
}

// awaitingRecap returns the position from which the agent's history is incomplete,
// or 0 if it is whole or a recap was delivered before a position.
func awaitingRecap(tx *store.Tx, owner *session.Record, before int64) (int64, error) {
	recapped, err := timeline.Position(tx, owner.RecappedIn)
	if err != nil || recapped > 0 && recapped < before {
		return 0, err
	}
	return owner.UnsavedFrom, nil
}

// OwnWork is what a conversation has from Homebase, and so a timeline has already.
type OwnWork struct {
	MessageIDs []string
	// Unsigned are the runs that may have left no id of ours in the conversation: slash
	// commands, and those that the agent began.
	Unsigned []Period
}

// A Period is when a run went on.
type Period struct{ From, To *timestamppb.Timestamp }

// OwnWorkOf returns a session's own work.
func OwnWorkOf(tx *store.Tx, sessionID string) (own OwnWork, err error) {
	own.MessageIDs, err = tx.Strings(`SELECT id FROM messages WHERE session_id = ?`, sessionID)
	if err != nil {
		return own, err
	}
	own.Unsigned, err = sqlite.All(tx.Tx, func(row sqlite.Scanner) (p Period, err error) {
		err = row.Scan(sqlite.Time(&p.From), sqlite.Time(&p.To))
		return p, err
	}, `SELECT started_at, ended_at FROM runs r LEFT JOIN messages m ON m.id = r.message_id
	    WHERE r.session_id = ? AND (m.id IS NULL OR ltrim(m.text, char(9, 10, 13, 32)) LIKE '/%')`, sessionID)
	return own, err
}
