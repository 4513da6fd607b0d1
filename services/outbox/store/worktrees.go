package store

import (
	"context"
	"fmt"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
)

// Worktrees returns those that a project's sessions are in, or with no project, any
// session.
func (s *Store) Worktrees(ctx context.Context, projectID string) ([]*pb.Workspace, error) {
	return sqlite.Select(ctx, s.db, func(row sqlite.Scanner) (*pb.Workspace, error) {
		w := new(pb.Workspace)
		return w, row.Scan(&w.ProjectId, &w.Directory)
	}, `SELECT DISTINCT project_id, directory FROM sessions WHERE ? IN ('', project_id)`, projectID)
}

// Evacuate moves the idle sessions out of a worktree that is gone. Its transaction
// and Dispatch's exclude each other.
func (s *Store) Evacuate(ctx context.Context, gone *pb.RemovedWorktree) error {
	reason := fmt.Sprintf("The worktree %s is gone, so this session has moved to %s.", gone.GetDirectory(), gone.GetSuccessor())
	return s.write(ctx, func(c *change) error {
		sessions, err := sqlite.All(c.Tx, scanSession, selectSessions+`WHERE project_id = ? AND directory = ? AND NOT handed_over`,
			gone.GetProjectId(), gone.GetDirectory())
		if err != nil {
			return err
		}
		for _, session := range sessions {
			if err := fillActivity(c.Tx, session); err != nil {
				return err
			}
			if working(session) {
				continue
			}
			if err := c.move(session.GetId(), gone.GetSuccessor(), reason); err != nil {
				return err
			}
		}
		return nil
	})
}

// LeaveSubfolder moves a session whose next run cannot start in its working folder to the
// top of its worktree. The queue is held, since the agent may edit more from there.
func (s *Store) LeaveSubfolder(ctx context.Context, head Head, why string) error {
	return s.writeIfReady(ctx, head, func(c *change) error {
		if err := c.updateSession(head.SessionID, `subfolder = ''`); err != nil {
			return err
		}
		return c.move(head.SessionID, head.Directory, why+" This session has moved to the top of the worktree.")
	})
}

func (c *change) move(sessionID, directory, reason string) error {
	if err := c.updateSession(sessionID, `directory = ?`, directory); err != nil {
		return err
	}
	if err := c.hold(sessionID, reason); err != nil {
		return err
	}
	return c.remark(run{sessionID: sessionID}, reason)
}
