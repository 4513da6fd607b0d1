package tools

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/google/uuid"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
)

type documentInput struct{ Path, Title string }

func (s *Server) showDocument(ctx context.Context, use use, input documentInput) (string, error) {
	workspace := use.Spec.GetTarget().GetWorkspace()
	worktree := workspace.GetDirectory()
	path := filepath.Clean(input.Path)
	if !filepath.IsAbs(path) {
		// The agent names it from its working folder, and a row from the worktree.
		path = filepath.Join(workspace.GetSubfolder(), path)
	}
	if inside, err := filepath.Rel(worktree, path); err == nil && filepath.IsLocal(inside) {
		path = inside
	}
	// The files service confines the path, as it will again for the user.
	if _, err := s.files.ReadBinary(ctx, &pb.ReadBinaryRequest{ProjectDirectory: worktree, Path: path}); err != nil {
		return "", err
	}
	show(use, &pb.Row{Body: &pb.Row_Document{Document: &pb.Document{Path: path, Title: fmt.Sprintf("%.200s", input.Title)}}})
	return "The user can now open " + path + ".", nil
}

type notificationInput struct{ Text string }

func (*Server) notifyUser(_ context.Context, use use, input notificationInput) (string, error) {
	text := strings.TrimSpace(input.Text)
	if text == "" {
		return "", fault.Invalid.New("A notification needs a text.")
	}
	show(use, &pb.Row{Body: &pb.Row_Notification{Notification: &pb.Notification{Text: fmt.Sprintf("%.1000s", text)}}})
	return "The user has been notified.", nil
}

// show uses the session's own timeline, where the user looks, for subagents too.
func show(use use, row *pb.Row) { use.Run.Root().Put(uuid.NewString(), agent.Completed, row) }
