package timeline

import (
	"fmt"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/store"
)

const (
	rowsPerBatch     = 2000
	commandLineRunes = 200
)

// A Command is a command's row, with only the start of its command line.
type Command struct {
	Row
	// Number orders the rows of all a session's timelines.
	Number int64
}

// Commands returns the commands in a batch of rows from a number back, the newest first,
// and the number that the next batch starts from, or 0. An id without a thread stands
// for all the session's timelines.
func Commands(tx *store.Tx, id ID, from int64) (commands []Command, next int64, _ error) {
	if _, err := Seq(tx, id); err != nil {
		return nil, 0, err
	}
	scan := func(scanner sqlite.Scanner) (command Command, err error) {
		err = scanner.Scan(sqlite.Proto(&command.Row.Row), &command.ThreadID, &command.Number)
		return command, err
	}
	count := 0
	// Only the numbers are sorted, since the bodies may not fit in memory.
	for row, err := range sqlite.Each(tx.Tx, scan, `
		SELECT body, thread_id, number FROM timeline_rows WHERE number IN (
			SELECT number FROM timeline_rows WHERE session_id = ?1 AND ?2 IN ('', thread_id) AND +number <= ?3 ORDER BY +number DESC LIMIT ?4
		) ORDER BY number DESC`, id.SessionID, id.ThreadID, from, rowsPerBatch) {
		if err != nil {
			return nil, 0, fmt.Errorf("list commands: %w", err)
		}
		if body, ok := row.GetBody().(*pb.Row_Command); ok {
			body.Command.CommandLine = fmt.Sprintf("%.*s", commandLineRunes, body.Command.GetCommandLine())
			commands = append(commands, row)
		}
		count++
		if count == rowsPerBatch {
			next = row.Number - 1
		}
	}
	return commands, next, nil
}
