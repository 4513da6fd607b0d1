package store

import (
	"context"
	"errors"
	"log/slog"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/sqlite"
)

// Passing reports whether a write failed for the state of the database or its disk, so
// that the same write may succeed later.
func Passing(err error) bool {
	// Package sqlite names the conditions that it knows, such as a full disk.
	named, _ := errors.AsType[*fault.Error](err)
	return sqlite.IsStorageFailure(err) || named != nil && named.Kind == fault.Internal || errors.Is(err, context.Canceled)
}

// Salvage is Apply for a batch with an event that can never be stored. Every session's
// events wait behind that one, so it is left out, and its own timeline says so.
func (s *Store) Salvage(ctx context.Context, events []*pb.Event) error {
	return s.applyEach(ctx, events, (*change).salvage)
}

func (c *change) salvage(event *pb.Event) error {
	refusal, err := c.attempt(func() error { return c.apply(event) })
	if refusal == nil || err != nil {
		return err
	}
	slog.ErrorContext(c.Context(), "left out an event", "session", event.GetSessionId(), "run", event.GetRunId(), "error", refusal)
	r := run{event.GetSessionId(), event.GetRunId()}
	cause := "Homebase could not store something that the agent reported: " + refusal.Error()
	if _, err := c.attempt(func() error { return c.remark(r, cause) }); err != nil {
		return err
	}
	if event.GetRunEnded() == nil {
		return nil
	}
	_, err = c.attempt(func() error { return c.abandonRun(r, event.GetRunEnded().GetDelivery(), cause) })
	return err
}

// abandonRun ends a run without touching its rows, one of which may be the trouble.
func (c *change) abandonRun(r run, delivery pb.Delivery, cause string) error {
	if err := c.settleOpening(r, delivery, cause); err != nil {
		return err
	}
	if err := c.recordEnd(r, &pb.RunEnd{Outcome: pb.RunOutcome_RUN_OUTCOME_FAILED, Reason: string(reason.Internal), Message: cause}); err != nil {
		return err
	}
	return c.holdQueue(r.sessionID, cause)
}

// attempt undoes a step that fails by its own fault, and returns that as refusal. After
// err, the transaction is lost.
func (c *change) attempt(step func() error) (refusal, err error) {
	if err := c.Exec(`SAVEPOINT attempt`); err != nil {
		return nil, err
	}
	refusal = step()
	if Passing(refusal) {
		return nil, refusal
	}
	if refusal != nil {
		if err := c.Exec(`ROLLBACK TO attempt`); err != nil {
			return nil, err
		}
	}
	return refusal, c.Exec(`RELEASE attempt`)
}
