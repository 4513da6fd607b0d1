package store

import (
	"database/sql"
	"errors"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
)

// bind makes a conversation of the agent's the one that a session goes on in.
func (c *change) bind(sessionID, conversation string) error {
	if err := c.updateSession(sessionID, `agent_thread_id = ?, bound_seq = seq, context = NULL`, conversation); err != nil || conversation == "" {
		return err
	}
	return c.claimThread(sessionID, conversation, conversation)
}

func (c *change) claimThread(sessionID, threadID, conversation string) error {
	return c.Exec(`INSERT OR IGNORE INTO agent_threads VALUES (?, ?, ?)`, threadID, sessionID, conversation)
}

// clear takes a run's message as delivered, and leaves the conversation behind.
func (c *change) clear(r run) error {
	if err := c.settleOpening(r, pb.Delivery_DELIVERY_FOUND, ""); err != nil {
		return err
	}
	if err := c.updateSession(r.sessionID, `has_history = 0, unsaved_from = 0`); err != nil {
		return err
	}
	if err := c.bind(r.sessionID, ""); err != nil {
		return err
	}
	return c.remark(r, "The conversation was cleared. The agent will not remember what is above.")
}

// checkReplaceable passes if there is no message to replace.
func checkReplaceable(tx *sqlite.Tx, sessionID, messageID string) error {
	if messageID == "" {
		return nil
	}
	refuse := func(why string) error {
		return fault.Rejected.Because(reason.MessageNotReplaceable, "Message %s cannot be replaced: %s.", messageID, why)
	}
	var row *pb.Row
	var current bool
	err := tx.QueryRow(`
		SELECT r.body, r.position > s.bound_seq FROM messages m JOIN timeline_rows r USING (id) JOIN sessions s ON s.id = m.session_id
		WHERE m.id = ? AND s.id = ? AND r.body IS NOT NULL`, messageID, sessionID).Scan(sqlite.Proto(&row), &current)
	_, _, isCommand := api.SlashCommand(row.GetUserMessage().GetText())
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return refuse("it is not one that Homebase has sent in this session, or it has been replaced")
	case err != nil:
		return err
	case !current:
		return refuse("the agent has started afresh since")
	case isCommand:
		return refuse("it is a slash command")
	case row.GetUserMessage().GetSteered():
		return refuse("it joined a run, so replace the message that began that run")
	default:
		return nil
	}
}

// revert removes a message and all that followed it, but for work that still goes
// on.
func (c *change) revert(r run, messageID string) error {
	type place struct{ threadID, rowID string }
	dropped, err := sqlite.All(c.Tx, func(row sqlite.Scanner) (p place, err error) {
		err = row.Scan(&p.threadID, &p.rowID)
		return p, err
	}, `WITH later AS (SELECT * FROM timeline_rows WHERE session_id = ?1 AND position >= (SELECT position FROM timeline_rows WHERE id = ?2))
	    SELECT thread_id, id FROM later WHERE body IS NOT NULL AND NOT unfinished
	    AND (thread_id = '' OR thread_id IN (SELECT t.id FROM threads t JOIN later ON later.id = t.row_id WHERE NOT unfinished))`,
		r.sessionID, messageID)
	if err != nil {
		return err
	}
	for _, p := range dropped {
		if err := c.remove(timeline{r.sessionID, p.threadID}, p.rowID); err != nil {
			return err
		}
	}
	// If the run's message has to be sent again, there is nothing left to replace.
	if err := c.Exec(`UPDATE messages SET replaces = '' WHERE id = (SELECT message_id FROM runs WHERE id = ?)`, r.id); err != nil {
		return err
	}
	return c.remark(r, "A message was replaced, with all that followed it. Files were not restored.")
}
