package admission

import (
	"context"
	"sync"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
)

const (
	lightSlots  = 8
	heavySlots  = 2
	urgentSlots = 8
	slowSlots   = 8
	slotWait    = 8 * time.Second
	// longestHold keeps calls that are stuck, as on a dead network drive, from shutting out all others.
	longestHold = time.Minute
	// maxStreams is for each device, and for all callers on this computer together.
	maxStreams = 1024
)

// slots bound the work in progress. Calls get them in the order in which they came.
type slots struct {
	taken map[pb.Weight]chan struct{}

	mu      sync.Mutex
	streams map[string]int // by device
}

func newSlots() *slots {
	return &slots{streams: map[string]int{}, taken: map[pb.Weight]chan struct{}{
		pb.Weight_WEIGHT_LIGHT:  make(chan struct{}, lightSlots),
		pb.Weight_WEIGHT_HEAVY:  make(chan struct{}, heavySlots),
		pb.Weight_WEIGHT_URGENT: make(chan struct{}, urgentSlots),
		pb.Weight_WEIGHT_SLOW:   make(chan struct{}, slowSlots),
	}}
}

func (s *slots) take(ctx context.Context, weight pb.Weight) (release func(), err error) {
	taken := s.taken[weight]
	select {
	case taken <- struct{}{}:
		free := sync.OnceFunc(func() { <-taken })
		stuck := time.AfterFunc(longestHold, free)
		return func() {
			stuck.Stop()
			free()
		}, nil
	case <-time.After(slotWait):
		return nil, fault.Busy.New("Homebase was too busy to start this within %s. Try again.", slotWait)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *slots) countStream(ctx context.Context, device string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.streams[device] == maxStreams {
		return fault.Busy.New("A caller may have %d streams open at once.", maxStreams)
	}
	s.streams[device]++
	context.AfterFunc(ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.streams[device]--
		if s.streams[device] == 0 {
			delete(s.streams, device)
		}
	})
	return nil
}
