package store

import (
	"database/sql"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
)

// A recap tells an agent what its own history lacks, from the newest row backwards.
const (
	maxRecapBytes     = 64 << 10
	maxRecapLineRunes = 8000
)

// noteUnsaved records that the agent's history may lack anything from a run on.
func (c *change) noteUnsaved(r run) error {
	from, err := sqlite.Value[int64](c.QueryRow(`
		SELECT coalesce((SELECT position FROM timeline_rows WHERE id = (SELECT message_id FROM runs WHERE id = ?)), seq)
		FROM sessions WHERE id = ?`, r.id, r.sessionID))
	if err != nil {
		return err
	}
	// A recap that was sent in these runs is lost with them.
	earlier, err := awaitingRecap(c.Tx, r.sessionID, from)
	if err != nil {
		return err
	}
	if earlier > 0 {
		from = earlier
	}
	if err := c.updateSession(r.sessionID, `unsaved_from = ?, recapped_in = ''`, from); err != nil {
		return err
	}
	return c.remark(r, "The agent could not save this conversation, because its disk is full. "+
		"Free some space. Your next message will remind it of what was said and done.")
}

// awaitingRecap returns the position from which the agent's history is incomplete,
// or 0 if it is whole or a recap was delivered before a position.
func awaitingRecap(tx *sqlite.Tx, sessionID string, before int64) (int64, error) {
	from, err := sqlite.Value[int64](tx.QueryRow(`
		SELECT unsaved_from FROM sessions WHERE id = ?
		AND NOT EXISTS (SELECT 1 FROM timeline_rows WHERE id = recapped_in AND position < ?)`, sessionID, before))
	if errors.Is(err, sql.ErrNoRows) {
		return 0, nil
	}
	return from, err
}

// addRecap gives a turn the recap that is due, if it can carry one.
func (c *change) addRecap(turn *pb.RunSpec) error {
	if _, _, isCommand := api.SlashCommand(turn.GetText()); isCommand || turn.GetSteer() {
		return nil
	}
	from, err := awaitingRecap(c.Tx, turn.GetSessionId(), math.MaxInt64)
	if err != nil || from == 0 {
		return err
	}
	var lines []string
	room := maxRecapBytes
	for row, err := range sqlite.Each(c.Tx, scanRow, selectRows+`
		WHERE session_id = ?1 AND thread_id = '' AND position >= ?2 AND body IS NOT NULL ORDER BY position DESC`, turn.GetSessionId(), from) {
		if err != nil {
			return err
		}
		line := recapLine(row.Row)
		if room -= len(line); room < 0 {
			break
		}
		lines = append(lines, line)
	}
	slices.Reverse(lines)
	turn.Recap = strings.Join(lines, "")
	return c.updateSession(turn.GetSessionId(), `recapped_in = ?`, turn.GetMessageId())
}

// recapLine returns "" for a row that the agent need not be reminded of.
func recapLine(row *pb.Row) string {
	var label, text string
	switch body := row.GetBody().(type) {
	case *pb.Row_UserMessage:
		label, text = "The user said", body.UserMessage.GetText()
	case *pb.Row_AgentMessage:
		label, text = "You said", body.AgentMessage.GetText()
	case *pb.Row_Command:
		label, text = "You ran", body.Command.GetCommandLine()
	case *pb.Row_Subagent:
		label, text = "Your subagent said", body.Subagent.GetResult()
	case *pb.Row_FileChange:
		label = "You changed"
		for _, file := range body.FileChange.GetFiles() {
			text += file.GetPath() + " "
		}
	default:
		return ""
	}
	if state := row.GetState(); state != pb.RowState_ROW_STATE_COMPLETED {
		label += " (" + strings.ToLower(strings.TrimPrefix(state.String(), "ROW_STATE_")) + ")"
	}
	return fmt.Sprintf("%s: %.*s\n", label, maxRecapLineRunes, text)
}
