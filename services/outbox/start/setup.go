package start

import (
	"context"
	"log/slog"
	"math"
	"sync"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/wait"
	"github.com/homebase/homebase/services/outbox/queue"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/timeline"
)

const retryDelay = 250 * time.Millisecond

// Run follows every set-up that a session waits for, until the context ends.
func (s *Starter) Run(ctx context.Context) {
	var working sync.WaitGroup
	defer working.Wait()
	var following sync.Map // by session
	for ctx.Err() == nil {
		added := s.DB.Chores.Next()
		sessionIDs, err := store.Read(ctx, s.DB, queue.HeldForSetup)
		if err != nil {
			_ = wait.Sleep(ctx, retryDelay) // The loop's condition sees the end.
			continue
		}
		for _, sessionID := range sessionIDs {
			if _, busy := following.LoadOrStore(sessionID, nil); !busy {
				working.Go(func() {
					defer following.Delete(sessionID)
					s.followUntilStored(ctx, sessionID)
				})
			}
		}
		_ = wait.For(ctx, added)
	}
}

func (s *Starter) followUntilStored(ctx context.Context, sessionID string) {
	for {
		err := s.follow(ctx, sessionID)
		if err == nil || fault.Has(err, reason.SessionNotFound) || wait.Sleep(ctx, retryDelay) != nil {
			return
		}
		slog.WarnContext(ctx, "could not follow a set-up", "session", sessionID, "reason", fault.From(err).Reason)
	}
}

func (s *Starter) follow(ctx context.Context, sessionID string) error {
	held, err := store.Query(ctx, s.DB, sessionID, session.Get)
	if err != nil || held.GetHoldKind() != pb.HoldKind_HOLD_KIND_SETUP {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// From beyond any output, so that the one item is the end.
	stream, err := s.Checkouts.WatchSetup(ctx, &pb.WatchSetupRequest{SetupId: held.GetSetupId(), Offset: math.MaxInt64})
	if err != nil {
		return err
	}
	item, err := stream.Recv()
	ended := item.GetEnded()
	if fault.Has(err, reason.SetupNotFound) {
		ended = &pb.Setup{State: pb.SetupState_SETUP_STATE_STOPPED, Message: "It is not known how the set-up ended."}
	} else if err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *store.Tx) error { return afterSetup(tx, sessionID, ended) })
}

func afterSetup(tx *store.Tx, sessionID string, setup *pb.Setup) error {
	held, err := session.Get(tx, sessionID)
	if err != nil || held.GetHoldKind() != pb.HoldKind_HOLD_KIND_SETUP {
		return err // The user may have resumed the queue meanwhile.
	}
	if setupFailed(setup) {
		return queue.SetHold(tx, sessionID, queue.Hold{Kind: pb.HoldKind_HOLD_KIND_SETUP_FAILED, Reason: setup.GetMessage(), SetupID: held.GetSetupId()})
	}
	if setup.GetState() == pb.SetupState_SETUP_STATE_SKIPPED {
		if err := timeline.Notice(tx, sessionID, "", setup.GetMessage()); err != nil {
			return err
		}
	}
	return queue.SetHold(tx, sessionID, queue.Hold{})
}

func setupFailed(setup *pb.Setup) bool {
	return setup.GetState() == pb.SetupState_SETUP_STATE_FAILED || setup.GetState() == pb.SetupState_SETUP_STATE_STOPPED
}
