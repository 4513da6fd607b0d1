package history

import (
	"fmt"
	"math"
	"slices"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/timeline"
)

// markLateRows follows timeline.PutSaved, which can add a row only at the end. It says so
// if the conversation has some of the new rows before ones that the timeline already had.
func markLateRows(tx *store.Tx, sessionID string, saved []*pb.SavedRow) error {
	switch count := countLate(saved); count {
	case 0:
		return nil
	case 1:
		return timeline.Notice(tx, sessionID, "", "This import added a step that belongs earlier in the conversation.")
	default:
		return timeline.Notice(tx, sessionID, "", fmt.Sprintf("This import added %d steps that belong earlier in the conversation.", count))
	}
}

// countLate counts the session's own rows that have a position beyond that of a later one.
// A row that was stored before is not given its position, and so has the lowest.
func countLate(saved []*pb.SavedRow) (count int) {
	lowest := int64(math.MaxInt64)
	for _, each := range slices.Backward(saved) {
		if each.GetThreadId() != "" {
			continue
		}
		position := each.GetRow().GetPosition()
		if position > lowest {
			count++
		}
		lowest = min(lowest, position)
	}
	return count
}
