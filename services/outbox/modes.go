package outbox

import (
	"context"
	"fmt"
	"log/slog"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/outbox/mode"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
)

// changeMode stores an update that sets the mode, and returns once that is in force.
func (s *service) changeMode(ctx context.Context, request *pb.UpdateSessionRequest) (*pb.UpdateSessionResponse, error) {
	sessionID := request.GetAppSessionId()
	defer s.changingMode.Lock(sessionID)()
	updated, err := store.Once(ctx, s.db, request, session.Configure)
	if err != nil {
		return nil, err
	}
	// Others see the mode already, so it must apply even if the caller leaves.
	if err := s.applyMode(context.WithoutCancel(ctx), sessionID); err != nil {
		return nil, err
	}
	// Not read again, since a repeat must get the same response.
	if updated.GetSession().GetModeNotice() == mode.NotYetInForce {
		updated.Session.ModeNotice = ""
	}
	return updated, nil
}

// applyStoredModes finishes the changes that a crash has cut short.
func (s *service) applyStoredModes(ctx context.Context) {
	sessionIDs, err := store.Read(ctx, s.db, session.WithChangedMode)
	if err != nil {
		slog.WarnContext(ctx, "could not list changed modes", "error", err)
	}
	for _, sessionID := range sessionIDs {
		unlock := s.changingMode.Lock(sessionID)
		if err := s.applyMode(ctx, sessionID); err != nil {
			slog.WarnContext(ctx, "could not apply a mode", "session", sessionID, "error", err)
		}
		unlock()
	}
}

func (s *service) applyMode(ctx context.Context, sessionID string) error {
	live, err := store.Query(ctx, s.db, sessionID, session.Live)
	if err != nil || !live.Work().AppliesNow(live.GetPermissionMode()) {
		return err
	}
	wanted := live.GetPermissionMode()
	_, err = s.bridge.SetMode(ctx, &pb.SetModeRequest{SessionId: sessionID, RunId: live.GetActiveRun().GetId(), Agent: live.GetAgent(), PermissionMode: wanted})
	if err != nil {
		return fmt.Errorf("pass the mode to the agent: %w", err)
	}
	return s.db.Write(ctx, func(tx *store.Tx) error {
		return session.Update(tx, sessionID, func(r *session.Record) {
			if r.GetPermissionMode() == wanted { // Otherwise an approved plan has changed both since.
				r.WorkingMode = wanted
			}
		})
	})
}
