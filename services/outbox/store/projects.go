package store

import (
	"context"
	"fmt"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
)

// FollowMove gives a worktree's sessions its new place. One that is at work takes it up
// with its next run.
func (s *Store) FollowMove(ctx context.Context, moved *pb.MovedWorktree) error {
	return s.write(ctx, func(c *change) error {
		sessions, err := sqlite.All(c.Tx, scanSession, selectSessions+`WHERE project_id = ? AND directory = ?`, moved.GetProjectId(), moved.GetDirectory())
		if err != nil {
			return err
		}
		for _, session := range sessions {
			if err := c.followMove(session, moved); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *change) followMove(session *pb.Session, moved *pb.MovedWorktree) error {
	id, from, to := session.GetId(), moved.GetDirectory(), moved.GetNewDirectory()
	if err := c.updateSession(id, `project_id = ?, directory = ?`, moved.GetNewProjectId(), to); err != nil || from == to {
		return err
	}
	c.wakesDrain = true
	news := fmt.Sprintf("The folder %s has moved to %s.", from, to)
	// What waits because the folder was missing must not go on saying so.
	if strings.Contains(session.GetHoldReason(), from) {
		if err := c.holdQueue(id, news); err != nil {
			return err
		}
	}
	if err := c.Exec(`UPDATE messages SET reason = ? WHERE session_id = ? AND undelivered AND instr(reason, ?)`, news, id, from); err != nil {
		return err
	}
	return c.remark(run{sessionID: id}, news)
}

// ArchiveProject archives a project's sessions and holds what waits in them, unless
// any is at work.
func (s *Store) ArchiveProject(ctx context.Context, projectID string) error {
	return s.write(ctx, func(c *change) error {
		sessions, err := sqlite.All(c.Tx, scanSession, selectSessions+`WHERE project_id = ?`, projectID)
		if err != nil {
			return err
		}
		for _, session := range sessions {
			if err := c.archiveIdle(session); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *change) archiveIdle(session *pb.Session) error {
	if err := fillActivity(c.Tx, session); err != nil {
		return err
	}
	if working(session) || session.GetHandedOver() {
		return fault.Conflict.Because(reason.SessionBusy, "The session %.8s of this project is at work or in a terminal. Wait for it, or stop it.", session.GetId())
	}
	if err := c.holdQueue(session.GetId(), "The project was removed while these messages waited."); err != nil {
		return err
	}
	return c.updateSession(session.GetId(), `archived = 1`)
}
