package agent

import (
	"slices"

	"github.com/google/uuid"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

// maxWaitingSteers is more than anyone types while an agent is not listening. The
// rest are queued.
const maxWaitingSteers = 16

// SteerID returns a second client id for a message, for an agent that would not take
// the same one twice.
func SteerID(messageID string) string {
	return uuid.NewSHA1(uuid.Nil, []byte("steer/"+messageID)).String()
}

// Offer passes a steer to the adapter, if that can still be done.
func (r *Run) Offer(steer *pb.RunSpec) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.steersClosed {
		select {
		case r.steers <- steer:
			r.unsettled = append(r.unsettled, steer)
			return
		default:
		}
	}
	r.Decline(steer)
}

// Decline reports as absent a steer that the adapter is never shown.
func (r *Run) Decline(steer *pb.RunSpec) {
	r.emitSettled(&pb.SteerSettled{MessageId: steer.GetMessageId(), Delivery: pb.Delivery_DELIVERY_ABSENT})
}

// Steers yields the messages that are to join the run.
func (r *Run) Steers() <-chan *pb.RunSpec { return r.steers }

// Joined reports that a steer is in the agent's history. Other ids are ignored.
func (r *Run) Joined(messageID string) { r.Settle(messageID, pb.Delivery_DELIVERY_FOUND) }

// Dropped reports that the agent will never see a steer.
func (r *Run) Dropped(messageID string) { r.Settle(messageID, pb.Delivery_DELIVERY_ABSENT) }

// Settle reports what became of a steer, unless that has been done.
func (r *Run) Settle(messageID string, delivery pb.Delivery) {
	r.settle(&pb.SteerSettled{MessageId: messageID, Delivery: delivery})
}

func (r *Run) settle(settled *pb.SteerSettled) (first bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.unsettled, func(steer *pb.RunSpec) bool { return steer.GetMessageId() == settled.GetMessageId() })
	if i < 0 {
		return false
	}
	r.unsettled = slices.Delete(r.unsettled, i, i+1)
	r.emitSettled(settled)
	return true
}

// CloseSteers takes no more, and returns those that are not settled.
func (r *Run) CloseSteers() []*pb.RunSpec {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.steersClosed = true
	return slices.Clone(r.unsettled)
}

func (r *Run) emitSettled(settled *pb.SteerSettled) {
	r.Emit(&pb.Event{Kind: &pb.Event_SteerSettled{SteerSettled: settled}})
}
