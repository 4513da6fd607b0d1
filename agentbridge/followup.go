package agentbridge

import (
	"sync"
	"time"

	"github.com/homebase/homebase/agentbridge/registry"
	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// followUps has the latest timer of each session whose subagent has just ended. Its lock
// is held while appending, so that an older timer's event cannot follow a newer row.
type followUps struct {
	mu     sync.Mutex
	timers map[string]*time.Timer
}

// Append implements agent.Host. An agent may answer a subagent's end with a run of its
// own, so outbox is told when the time for that has passed.
func (r *runner) Append(event *pb.Event) int64 {
	row := event.GetUpsert()
	if row.GetSubagent() == nil || api.Unfinished(row) || event.GetThreadId() != "" {
		return r.Journal.Append(event)
	}
	sessionID := event.GetSessionId()
	r.followUps.mu.Lock()
	defer r.followUps.mu.Unlock()
	var timer *time.Timer
	timer = time.AfterFunc(registry.FollowUpDelay, func() {
		r.followUps.mu.Lock()
		defer r.followUps.mu.Unlock()
		if r.followUps.timers[sessionID] == timer {
			delete(r.followUps.timers, sessionID)
			r.Journal.Append(&pb.Event{SessionId: sessionID, Kind: &pb.Event_FollowUpMissed{FollowUpMissed: new(pb.FollowUpMissed)}})
		}
	})
	r.followUps.timers[sessionID] = timer
	return r.Journal.Append(event)
}
