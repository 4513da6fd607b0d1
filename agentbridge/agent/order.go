package agent

import (
	"sync"

	pb "github.com/homebase/homebase/api/homebase/v1"
)

// An order keeps a session's runs from overlapping in the stream. A run's end waits for
// its output to be stored, and the agent may begin, and even finish, another meanwhile.
type order struct {
	mu sync.Mutex
	// waiting is set until the run before has closed. Events are held meanwhile.
	waiting bool
	held    []*pb.Event
	closed  bool
	// followers wait until this run has closed and holds nothing.
	followers []*Run
}

// After holds the run's events back until an earlier run has closed. The agent must be
// done with that run.
func (r *Run) After(earlier *Run) {
	before := &earlier.root.order
	before.mu.Lock()
	defer before.mu.Unlock()
	if before.closed && !before.waiting {
		return
	}
	before.followers = append(before.followers, r)
	r.order.mu.Lock()
	defer r.order.mu.Unlock()
	r.order.waiting = true
}

// Close says that the run's end has been emitted, or never will be.
func (r *Run) Close() {
	r.order.mu.Lock()
	defer r.order.mu.Unlock()
	r.order.closed = true
	r.releaseFollowers()
}

func (r *Run) send(event *pb.Event) int64 {
	r.order.mu.Lock()
	defer r.order.mu.Unlock()
	if r.order.waiting {
		r.order.held = append(r.order.held, event)
		return 0
	}
	return r.host.Append(event)
}

func (r *Run) release() {
	r.order.mu.Lock()
	defer r.order.mu.Unlock()
	for _, event := range r.order.held {
		r.host.Append(event)
	}
	r.order.waiting, r.order.held = false, nil
	r.releaseFollowers()
}

// releaseFollowers needs r.order.mu held. Locks are taken from earlier runs to later ones.
func (r *Run) releaseFollowers() {
	if r.order.waiting || !r.order.closed {
		return
	}
	for _, follower := range r.order.followers {
		follower.release()
	}
	r.order.followers = nil
}
