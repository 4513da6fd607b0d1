package drain

import (
	"context"
	"fmt"
	"log/slog"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/outbox/profile"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/timeline"
	"github.com/homebase/homebase/services/outbox/turn"
)

// A cursor says how far agentbridge's events are stored. Every open run belongs to its epoch.
type cursor struct {
	Epoch, BootID string
	Stored        int64
}

func readCursor(tx *store.Tx) (c cursor, err error) {
	err = tx.QueryRow(`SELECT epoch, boot_id, stored FROM bridge_cursor`).Scan(&c.Epoch, &c.BootID, &c.Stored)
	return c, err
}

// Apply stores events of the current epoch together with the cursor, so that each takes
// effect once. Every session's events would wait behind one that can never be stored, so
// that one is left out, and its own timeline says so.
func Apply(ctx context.Context, db *store.DB, events []*pb.Event) error {
	err := applyEach(ctx, db, events, apply)
	if err != nil && !store.Temporary(err) {
		return applyEach(ctx, db, events, applyOrSkip)
	}
	return err
}

func applyEach(ctx context.Context, db *store.DB, events []*pb.Event, apply func(*store.Tx, *pb.Event) error) error {
	return db.Write(ctx, func(tx *store.Tx) error {
		at, err := readCursor(tx)
		if err != nil {
			return err
		}
		for _, event := range events {
			if event.GetNumber() <= at.Stored {
				continue
			}
			if err := apply(tx, event); err != nil {
				return fmt.Errorf("apply event %d: %w", event.GetNumber(), err)
			}
			at.Stored = event.GetNumber()
		}
		return tx.Exec(`UPDATE bridge_cursor SET stored = ?`, at.Stored)
	})
}

func apply(tx *store.Tx, event *pb.Event) error {
	sessionID := event.GetSessionId()
	if _, err := timeline.Seq(tx, timeline.ID{SessionID: sessionID}); fault.Is(err, fault.NotFound) {
		return nil // It has been deleted.
	}
	run := turn.Run{SessionID: sessionID, ID: event.GetRunId()}
	switch kind := event.GetKind().(type) {
	case *pb.Event_ThreadBound:
		return session.Bind(tx, sessionID, kind.ThreadBound)
	case *pb.Event_RunStarted:
		return run.BeginOwn(tx)
	case *pb.Event_MessageDelivered:
		return run.Delivered(tx)
	case *pb.Event_SteerSettled:
		return run.Steered(tx, kind.SteerSettled)
	case *pb.Event_RevertedTo:
		return run.Reverted(tx, kind.RevertedTo)
	case *pb.Event_Cleared:
		return run.Cleared(tx)
	case *pb.Event_HistoryUnsaved:
		return run.Unsaved(tx)
	case *pb.Event_Upsert:
		return run.Put(tx, event.GetThreadId(), kind.Upsert)
	case *pb.Event_Append:
		return timeline.Append(tx, sessionID, kind.Append)
	case *pb.Event_Remove:
		return timeline.Remove(tx, timeline.ID{SessionID: sessionID, ThreadID: event.GetThreadId()}, kind.Remove.GetRowId())
	case *pb.Event_OutputStored:
		return timeline.SetOutput(tx, sessionID, kind.OutputStored.GetRowId(), kind.OutputStored.GetOutput())
	case *pb.Event_LimitRead:
		return profile.AddReading(tx, sessionID, kind.LimitRead)
	case *pb.Event_SubagentUsed:
		return session.Update(tx, sessionID, func(r *session.Record) { r.Usage = session.AddUsage(r.GetUsage(), kind.SubagentUsed) })
	case *pb.Event_RunEnded:
		return run.End(tx, kind.RunEnded)
	case *pb.Event_FollowUpMissed:
		return turn.Finalize(tx, sessionID)
	default:
		return fmt.Errorf("unknown kind %T", kind)
	}
}

func applyOrSkip(tx *store.Tx, event *pb.Event) error {
	refusal, err := tx.Attempt(func() error { return apply(tx, event) })
	if refusal == nil || err != nil {
		return err
	}
	run := turn.Run{SessionID: event.GetSessionId(), ID: event.GetRunId()}
	slog.ErrorContext(tx.Context(), "left out an event", "session", run.SessionID, "run", run.ID, "error", refusal)
	cause := "Homebase could not store something that the agent reported: " + refusal.Error()
	_, err = tx.Attempt(func() error { return timeline.Notice(tx, run.SessionID, run.ID, cause) })
	if err != nil || event.GetRunEnded() == nil {
		return err
	}
	ended := &pb.RunEnded{End: turn.Failure(reason.Internal, cause), Delivery: event.GetRunEnded().GetDelivery()}
	_, err = tx.Attempt(func() error { return run.Abandon(tx, ended) })
	return err
}
