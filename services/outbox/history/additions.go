package history

import (
	"context"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/outbox/profile"
	"github.com/homebase/homebase/services/outbox/queue"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
)

const (
	// lateWrites is how long an agent may go on saving a run that has ended.
	lateWrites = 2 * time.Second
	// statTimeout keeps a disk that hangs from holding up a message.
	statTimeout = time.Second
)

// NoticeAdditions has a session's next run wait for a sync if its conversation was saved
// after its last run. That happens when the user resumes it in the agent itself.
func (i *Importer) NoticeAdditions(ctx context.Context, head queue.Head) error {
	if head.NeedsSync || head.Joins != "" {
		return nil
	}
	r, err := store.Query(ctx, i.DB, head.SessionID, session.Get)
	if err != nil || r.GetAgentThreadId() == "" || r.GetLastRunEndedAt() == nil {
		return err
	}
	ownUntil := r.GetLastRunEndedAt().AsTime().Add(lateWrites)
	if time.Now().Before(ownUntil) {
		return nil
	}
	target, err := profile.FindTarget(ctx, i.DB, r.GetAgent(), r.GetProfile(), nil)
	if err != nil {
		return err
	}
	asking, cancel := context.WithTimeout(ctx, statTimeout)
	defer cancel()
	stat, err := i.History.StatConversation(asking, &pb.StatConversationRequest{Target: target, ThreadId: r.GetAgentThreadId()})
	if err != nil || !stat.GetSavedAt().AsTime().After(ownUntil) {
		return err
	}
	return i.DB.Write(ctx, func(tx *store.Tx) error { return requireSync(tx, head.SessionID) })
}
