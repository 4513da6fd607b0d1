package drain

import (
	"context"
	"log/slog"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/outbox/store"
)

// maxSearches keeps a history that crashes agentbridge from doing so for ever.
const maxSearches = 3

// beginEpoch settles what the last agentbridge left. The new one has reaped the
// old agents before it answers, so their histories no longer change.
func (d *Drain) beginEpoch(ctx context.Context, id, bootID string) error {
	declared, err := d.Bridge.ListCapabilities(ctx, new(pb.ListCapabilitiesRequest))
	if err != nil {
		return err
	}
	turns, err := d.Store.InFlight(ctx)
	if err != nil {
		return err
	}
	epoch := store.Epoch{ID: id, BootID: bootID, Agents: declared.GetAgents(), Deliveries: map[string]pb.Delivery{}}
	for _, turn := range turns {
		delivery, err := d.findMessage(ctx, turn)
		if err != nil {
			return err
		}
		epoch.Deliveries[turn.GetMessageId()] = delivery
	}
	crashpoint.Before(crashpoint.BeginEpoch)
	err = d.Store.BeginEpoch(ctx, epoch)
	crashpoint.After(crashpoint.BeginEpoch)
	if err == nil {
		d.failedSearches = nil
	}
	return err
}

// findMessage leaves to the user a message that cannot be looked for, since no session
// can go on until each is settled.
func (d *Drain) findMessage(ctx context.Context, turn *pb.RunSpec) (pb.Delivery, error) {
	messageID := turn.GetMessageId()
	if d.failedSearches[messageID] >= maxSearches {
		return pb.Delivery_DELIVERY_UNCERTAIN, nil
	}
	found, err := d.Bridge.FindMessage(ctx, &pb.FindMessageRequest{Spec: turn})
	switch {
	case err == nil:
		return found.GetDelivery(), nil
	case linkFailed(ctx, err):
		if d.failedSearches == nil {
			d.failedSearches = map[string]int{}
		}
		d.failedSearches[messageID]++
		return pb.Delivery_DELIVERY_UNSPECIFIED, err
	default:
		slog.ErrorContext(ctx, "could not look for a message", "run", turn.GetRunId(), "reason", fault.From(err).Reason)
		return pb.Delivery_DELIVERY_UNCERTAIN, nil
	}
}
