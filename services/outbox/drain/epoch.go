package drain

import (
	"context"
	"log/slog"
	"maps"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/outbox/queue"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/turn"
)

// maxSearches keeps a history that crashes agentbridge from doing so for ever.
const maxSearches = 3

// An Epoch is a new life of agentbridge.
type Epoch struct {
	ID, BootID string
	// Deliveries holds, by message, what the agents' histories say of those in flight.
	Deliveries map[string]pb.Delivery
}

// Begin ends all that the previous epoch left open.
func (e Epoch) Begin(tx *store.Tx) error {
	previous, err := readCursor(tx)
	if err != nil {
		return err
	}
	cause := "Homebase's link to the agent restarted, which ended this run."
	deliveries := maps.Clone(e.Deliveries)
	if previous.BootID != e.BootID {
		cause = "The computer restarted, which ended this run."
		// Agents do not flush their histories, so a message's absence proves nothing.
		maps.DeleteFunc(deliveries, func(_ string, delivery pb.Delivery) bool { return delivery == pb.Delivery_DELIVERY_ABSENT })
	}
	if err := turn.EndAll(tx, deliveries, cause); err != nil {
		return err
	}
	return tx.Exec(`UPDATE bridge_cursor SET epoch = ?, boot_id = ?, stored = 0`, e.ID, e.BootID)
}

// beginEpoch looks for the messages that the last agentbridge had. The new one has reaped
// the old agents before it answers, so their histories no longer change.
func (d *Drain) beginEpoch(ctx context.Context, id, bootID string) error {
	flights, err := store.Query(ctx, d.DB, "", queue.InFlight)
	if err != nil {
		return err
	}
	epoch := Epoch{ID: id, BootID: bootID, Deliveries: map[string]pb.Delivery{}}
	for _, f := range flights {
		delivery, err := d.findMessage(ctx, f.RunSpec)
		if err != nil {
			return err
		}
		epoch.Deliveries[f.GetMessageId()] = delivery
	}
	crashpoint.Before(crashpoint.BeginEpoch)
	err = d.DB.Write(ctx, epoch.Begin)
	crashpoint.After(crashpoint.BeginEpoch)
	if err == nil {
		clear(d.failedSearches)
	}
	return err
}

// findMessage leaves to the user a message that cannot be looked for, since no session
// can go on until each has its outcome.
func (d *Drain) findMessage(ctx context.Context, spec *pb.RunSpec) (pb.Delivery, error) {
	messageID := spec.GetMessageId()
	if d.failedSearches[messageID] >= maxSearches {
		return pb.Delivery_DELIVERY_UNCERTAIN, nil
	}
	found, err := d.Bridge.FindMessage(ctx, &pb.FindMessageRequest{Spec: spec})
	switch {
	case err == nil:
		return found.GetDelivery(), nil
	case linkFailed(ctx, err):
		d.failedSearches[messageID]++
		return pb.Delivery_DELIVERY_UNSPECIFIED, err
	default:
		slog.ErrorContext(ctx, "could not look for a message", "run", spec.GetRunId(), "reason", fault.From(err).Reason)
		return pb.Delivery_DELIVERY_UNCERTAIN, nil
	}
}
