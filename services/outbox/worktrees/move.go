package worktrees

import (
	"fmt"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/outbox/queue"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/timeline"
)

// MoveSessions moves the idle sessions out of a worktree that is gone.
func MoveSessions(tx *store.Tx, gone *pb.RemovedWorktree) error {
	why := fmt.Sprintf("The worktree %s is gone, so this session has moved to %s.", gone.GetDirectory(), gone.GetSuccessor())
	records, err := session.InWorktree(tx, gone.GetProjectId(), gone.GetDirectory())
	for _, r := range records {
		if err := r.FillActivity(tx); err != nil {
			return err
		}
		if r.Working() || r.GetHandedOver() {
			continue
		}
		if err := move(tx, r.GetId(), gone.GetSuccessor(), r.GetSubfolder(), why); err != nil {
			return err
		}
	}
	return err
}

// LeaveSubfolder moves a session whose next run cannot start in its working folder to the
// top of its worktree.
func LeaveSubfolder(tx *store.Tx, head queue.Head, why string) error {
	return move(tx, head.SessionID, head.Directory, "", why+" This session has moved to the top of the worktree.")
}

// move holds the queue, since its messages were meant for another place.
func move(tx *store.Tx, sessionID, directory, subfolder, why string) error {
	if err := session.Update(tx, sessionID, func(r *session.Record) { r.ProjectDirectory, r.Subfolder = directory, subfolder }); err != nil {
		return err
	}
	if err := queue.AddHold(tx, sessionID, queue.Hold{Kind: pb.HoldKind_HOLD_KIND_MOVED, Reason: why}); err != nil {
		return err
	}
	return timeline.Notice(tx, sessionID, "", why)
}

// followMove gives a worktree's sessions its new place. One that is at work takes it up
// with its next run.
func followMove(tx *store.Tx, moved *pb.MovedWorktree) error {
	from, to := moved.GetDirectory(), moved.GetNewDirectory()
	news := fmt.Sprintf("The folder %s has moved to %s.", from, to)
	records, err := session.InWorktree(tx, moved.GetProjectId(), from)
	for _, r := range records {
		if err := session.Update(tx, r.GetId(), func(r *session.Record) { r.ProjectId, r.ProjectDirectory = moved.GetNewProjectId(), to }); err != nil {
			return err
		}
		if from == to {
			continue
		}
		// What waits because the folder was missing must not go on saying so.
		if err := queue.Reword(tx, r.GetId(), from, news); err != nil {
			return err
		}
		if err := timeline.Notice(tx, r.GetId(), "", news); err != nil {
			return err
		}
	}
	return err
}

// ArchiveProject archives a project's sessions and holds what waits in them, unless any
// is at work.
func ArchiveProject(tx *store.Tx, projectID string) error {
	removed := queue.Hold{Kind: pb.HoldKind_HOLD_KIND_PROJECT_REMOVED, Reason: "The project was removed while these messages waited."}
	records, err := session.InProject(tx, projectID)
	for _, r := range records {
		if err := r.FillActivity(tx); err != nil {
			return err
		}
		if r.Working() || r.GetHandedOver() {
			return fault.Conflict.Because(reason.SessionBusy, "The session %.8s of this project is at work or in a terminal. Wait for it, or stop it.", r.GetId())
		}
		if err := queue.AddHold(tx, r.GetId(), removed); err != nil {
			return err
		}
		if err := session.Update(tx, r.GetId(), func(r *session.Record) { r.Archived = true }); err != nil {
			return err
		}
	}
	return err
}
