package outbox

import (
	"context"
	"fmt"
	"log/slog"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/keyed"
	"github.com/homebase/homebase/services/outbox/mode"
	"github.com/homebase/homebase/services/outbox/store"
)

// modes keeps the agents' work under the modes that the sessions show.
type modes struct {
	store  *store.Store
	bridge pb.BridgeServiceClient
	// changing has agentbridge hear of a session's changes in the order they were stored.
	changing keyed.Mutex[string]
}

// change stores an update that sets the mode, and returns once that is in force.
func (m *modes) change(ctx context.Context, request *pb.UpdateSessionRequest) (*pb.UpdateSessionResponse, error) {
	sessionID := request.GetAppSessionId()
	defer m.changing.Lock(sessionID)()
	updated, err := m.store.UpdateSession(ctx, request)
	if err != nil {
		return nil, err
	}
	// Others see the mode already, so it must apply even if the caller leaves.
	if err := m.apply(context.WithoutCancel(ctx), sessionID); err != nil {
		return nil, err
	}
	// Not read again, since a repeat must get the same response.
	if updated.GetSession().GetModeNotice() == mode.NotYetInForce {
		updated.Session.ModeNotice = ""
	}
	return updated, nil
}

// applyStored finishes the changes that a crash has cut short.
func (m *modes) applyStored(ctx context.Context) {
	sessionIDs, err := m.store.ChangedModes(ctx)
	if err != nil {
		slog.WarnContext(ctx, "could not list changed modes", "error", err)
	}
	for _, sessionID := range sessionIDs {
		unlock := m.changing.Lock(sessionID)
		if err := m.apply(ctx, sessionID); err != nil {
			slog.WarnContext(ctx, "could not apply a mode", "session", sessionID, "error", err)
		}
		unlock()
	}
}

func (m *modes) apply(ctx context.Context, sessionID string) error {
	change, err := m.store.ModeChange(ctx, sessionID)
	if err != nil || change == nil {
		return err
	}
	if _, err := m.bridge.SetMode(ctx, change); err != nil {
		return fmt.Errorf("pass the mode to the agent: %w", err)
	}
	return m.store.ConfirmMode(ctx, change)
}
