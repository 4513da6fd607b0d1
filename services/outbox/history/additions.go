package history

import (
	"context"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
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
func (i *Importer) NoticeAdditions(ctx context.Context, head store.Head) error {
	if head.NeedsSync || head.Joins != "" {
		return nil
	}
	session, err := i.Store.Session(ctx, head.SessionID)
	if err != nil || session.GetAgentThreadId() == "" || session.GetLastRunEndedAt() == nil {
		return err
	}
	ownUntil := session.GetLastRunEndedAt().AsTime().Add(lateWrites)
	if time.Now().Before(ownUntil) {
		return nil
	}
	profile, err := i.Store.Profile(ctx, session.GetAgent(), session.GetProfile())
	if err != nil {
		return err
	}
	asking, cancel := context.WithTimeout(ctx, statTimeout)
	defer cancel()
	stat, err := i.History.StatConversation(asking, &pb.StatConversationRequest{Target: store.Target(profile, nil), ThreadId: session.GetAgentThreadId()})
	if err != nil || !stat.GetSavedAt().AsTime().After(ownUntil) {
		return err
	}
	return i.Store.RequireSync(ctx, head.SessionID)
}
