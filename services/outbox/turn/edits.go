package turn

import (
	"context"
	"slices"
	"strings"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/timeline"
)

// maxEditBytes bounds the diffs of one response.
const maxEditBytes = 8 << 20

// Edits returns the edits that were reported in a turn. patch returns the whole patch of a
// row whose diffs were cut, or "" if that is gone or longer than the limit.
func Edits(ctx context.Context, db *store.DB, request *pb.ListEditsRequest, patch func(output *pb.CommandOutput, limit int) string) ([]*pb.FileDiff, error) {
	owner, err := store.Query(ctx, db, request.GetAppSessionId(), session.Get)
	if err != nil {
		return nil, err
	}
	changes, err := store.Query(ctx, db, request, fileChanges)
	if err != nil {
		return nil, err
	}
	var edits []*pb.FileDiff
	room := maxEditBytes
	for _, change := range changes {
		if output := change.GetCommandOutput(); output != nil {
			api.RestoreDiffs(change, patch(output, room))
		}
		for _, edit := range change.GetFiles() {
			if len(edit.GetDiff()) > room {
				edit.Diff, edit.Truncated = "", true
			}
			room -= len(edit.GetDiff())
			edits = append(edits, edit)
		}
	}
	return joinEdits(edits, owner.GetProjectDirectory()), nil
}

func fileChanges(tx *store.Tx, request *pb.ListEditsRequest) (changes []*pb.FileChange, err error) {
	turns, err := chosenTurns(tx, request.GetAppSessionId(), request.GetTurnId())
	if err != nil || len(turns) == 0 {
		return nil, err
	}
	for row, err := range timeline.From(tx, request.GetAppSessionId(), turns[len(turns)-1].GetPosition()) {
		if err != nil {
			return nil, err
		}
		ours := slices.ContainsFunc(turns, func(t *pb.Turn) bool { return slices.Contains(t.GetRunIds(), row.GetRunId()) })
		if ours && row.GetFileChange() != nil && row.GetState() == pb.RowState_ROW_STATE_COMPLETED {
			changes = append(changes, row.GetFileChange())
		}
	}
	return changes, nil
}

// chosenTurns returns the named turn, or else the turns back to the latest message that
// reached the agent, the newest first.
func chosenTurns(tx *store.Tx, sessionID, turnID string) (turns []*pb.Turn, err error) {
	if turnID != "" {
		t, err := get(tx, sessionID, turnID)
		return []*pb.Turn{t}, err
	}
	for t, err := range newestFirst(tx, sessionID) {
		if err != nil {
			return nil, err
		}
		turns = append(turns, t)
		if position, err := timeline.Position(tx, t.GetMessageId()); err != nil || position > 0 {
			return turns, err
		}
	}
	return turns, nil
}

// joinEdits joins the edits to each file in order, and names files as from a worktree.
func joinEdits(edits []*pb.FileDiff, worktree string) (joined []*pb.FileDiff) {
	places := map[string]int{} // in joined, by path
	for _, edit := range edits {
		edit.Path = strings.TrimPrefix(edit.GetPath(), worktree+"/")
		edit.MovedTo = strings.TrimPrefix(edit.GetMovedTo(), worktree+"/")
		i, seen := places[edit.GetPath()]
		if !seen {
			places[edit.GetPath()] = len(joined)
			joined = append(joined, edit)
			continue
		}
		earlier := joined[i]
		if earlier.GetKind() == pb.FileChangeKind_FILE_CHANGE_KIND_ADD && edit.GetKind() == pb.FileChangeKind_FILE_CHANGE_KIND_UPDATE {
			edit.Kind = earlier.GetKind()
		}
		if earlier.GetDiff() != "" {
			edit.Diff = strings.TrimSuffix(earlier.GetDiff(), "\n") + "\n" + edit.GetDiff()
		}
		edit.Truncated = edit.GetTruncated() || earlier.GetTruncated()
		joined[i] = edit
	}
	return joined
}
