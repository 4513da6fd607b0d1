package claude

import (
	"context"
	"os"
	"path/filepath"
	"strconv"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/proc"
)

// Release implements agent.Releaser.
func (a *Adapter) Release(ctx context.Context, sessionID string, target *pb.AgentTarget, conversationID string) (*pb.Launch, error) {
	if c := a.conversationOf(sessionID); c != nil {
		if err := c.awaitExitIfIdle(ctx); err != nil {
			return nil, err
		}
	}
	transcript, err := findTranscript(target, conversationID)
	switch {
	case err != nil:
		return nil, err
	case transcript == "":
		return nil, agent.HistoryDeleted(title)
	case openElsewhere(target, conversationID):
		return nil, agent.InUse(title)
	}
	paying, err := a.payingTarget(ctx, target)
	if err != nil {
		return nil, err
	}
	if paying != target {
		if err := a.checkTerminalsServer(ctx, target, paying); err != nil {
			return nil, err
		}
	}
	return program.Launch(paying, "--resume="+conversationID)
}

// awaitExitIfIdle fails for a process that has work.
func (c *conversation) awaitExitIfIdle(ctx context.Context) error {
	c.mu.Lock()
	idle := c.idle()
	c.mu.Unlock()
	if !idle {
		return agent.ErrBusy
	}
	return c.awaitClosed(ctx)
}

// openElsewhere reports whether a running Claude has a conversation open. Claude
// takes no lock, but each of its processes keeps a note of its session.
func openElsewhere(target *pb.AgentTarget, conversationID string) bool {
	folder := filepath.Join(configFolder(target), "sessions")
	entries, _ := os.ReadDir(folder) // With no notes, there is no knowing.
	for _, entry := range entries {
		var note struct {
			PID                  int
			SessionID, ProcStart string
		}
		if !entry.Type().IsRegular() || filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		raw, _ := os.ReadFile(filepath.Join(folder, entry.Name()))
		if !agent.Decode(raw, &note) || note.SessionID != conversationID {
			continue
		}
		// A crash leaves the note behind. Only on Linux is its start time a number.
		noted, err := strconv.ParseInt(note.ProcStart, 10, 64)
		if started, alive := proc.StartTime(note.PID); alive && (err != nil || noted == started) {
			return true
		}
	}
	return false
}
