package store

import (
	"context"
	"fmt"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
)

// A Cursor says how far agentbridge's events are stored.
type Cursor struct {
	Epoch, BootID string
	Stored        int64
}

// Cursor returns the stored cursor.
func (s *Store) Cursor(ctx context.Context) (Cursor, error) { return read(ctx, s, storedCursor) }

func storedCursor(tx *sqlite.Tx) (c Cursor, err error) {
	err = tx.QueryRow(`SELECT epoch, boot_id, stored FROM bridge_cursor`).Scan(&c.Epoch, &c.BootID, &c.Stored)
	return c, err
}

// Apply stores events of the current epoch together with the cursor, so that
// each takes effect once.
func (s *Store) Apply(ctx context.Context, events []*pb.Event) error {
	return s.applyEach(ctx, events, (*change).apply)
}

func (s *Store) applyEach(ctx context.Context, events []*pb.Event, apply func(*change, *pb.Event) error) error {
	return s.write(ctx, func(c *change) error {
		cursor, err := storedCursor(c.Tx)
		if err != nil {
			return err
		}
		for _, event := range events {
			if event.GetNumber() <= cursor.Stored {
				continue
			}
			if err := apply(c, event); err != nil {
				return fmt.Errorf("apply event %d: %w", event.GetNumber(), err)
			}
			cursor.Stored = event.GetNumber()
		}
		return c.Exec(`UPDATE bridge_cursor SET stored = ?`, cursor.Stored)
	})
}

func (c *change) apply(event *pb.Event) error {
	r := run{event.GetSessionId(), event.GetRunId()}
	t := timeline{event.GetSessionId(), event.GetThreadId()}
	if _, err := sessionSeq(c.Tx, r.sessionID); fault.Is(err, fault.NotFound) {
		return nil // It has been deleted.
	}
	switch kind := event.GetKind().(type) {
	case *pb.Event_ThreadBound:
		return c.bind(r.sessionID, kind.ThreadBound)
	case *pb.Event_MessageDelivered:
		return c.settleOpening(r, pb.Delivery_DELIVERY_FOUND, "")
	case *pb.Event_SteerSettled:
		return c.settleSteer(r, kind.SteerSettled)
	case *pb.Event_RevertedTo:
		return c.revert(r, kind.RevertedTo)
	case *pb.Event_Cleared:
		return c.clear(r)
	case *pb.Event_HistoryUnsaved:
		return c.noteUnsaved(r)
	case *pb.Event_LimitRead:
		return c.recordLimit(r.sessionID, kind.LimitRead)
	case *pb.Event_SubagentUsed:
		return c.addUsage(r.sessionID, kind.SubagentUsed, nil)
	case *pb.Event_RunStarted:
		return c.openRun(r, "")
	case *pb.Event_Upsert:
		if err := c.remember(r.sessionID, kind.Upsert); err != nil {
			return err
		}
		if err := c.notePlanApproval(r.sessionID, kind.Upsert.GetRequest()); err != nil {
			return err
		}
		return c.upsertStep(t, kind.Upsert)
	case *pb.Event_Append:
		return c.appendText(t, kind.Append)
	case *pb.Event_Remove:
		return c.remove(t, kind.Remove.GetRowId())
	case *pb.Event_OutputStored:
		return c.setOutput(r.sessionID, kind.OutputStored.GetRowId(), kind.OutputStored.GetOutput())
	case *pb.Event_RunEnded:
		return c.endRun(r, kind.RunEnded)
	default:
		return fmt.Errorf("unknown kind %T", kind)
	}
}
