package timeline

import (
	"fmt"
	"math"
	"slices"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/store"
)

const (
	maxRecapBytes     = 64 << 10
	maxRecapLineRunes = 8000
)

// Recap retells a session's own timeline from a position on, for an agent whose history
// lacks it. If that is too long, the newest rows are kept.
func Recap(tx *store.Tx, sessionID string, from int64) (string, error) {
	var lines []string
	room := maxRecapBytes
	for row, err := range sqlite.Each(tx.Tx, scanRow, selectBefore, sessionID, "", math.MaxInt64) {
		if err != nil {
			return "", err
		}
		line := recapLine(row.Row)
		room -= len(line)
		if room < 0 || row.GetPosition() < from {
			break
		}
		lines = append(lines, line)
	}
	slices.Reverse(lines)
	return strings.Join(lines, ""), nil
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
