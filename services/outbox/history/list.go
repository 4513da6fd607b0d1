package history

import (
	"context"
	"fmt"
	"slices"
	"sync"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/outbox/profile"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
)

// List returns a worktree's conversations that have no session, under every
// profile. An agent that is not installed has none.
func (i *Importer) List(ctx context.Context, workspace *pb.Workspace) (*pb.ListImportableResponse, error) {
	profiles, err := store.Read(ctx, i.DB, profile.All)
	if err != nil {
		return nil, err
	}
	found, failures := make([][]*pb.Conversation, len(profiles)), make([]error, len(profiles))
	var listing sync.WaitGroup
	for n, account := range profiles {
		listing.Go(func() { found[n], failures[n] = i.unclaimed(ctx, account, workspace) })
	}
	listing.Wait()

	list := &pb.ListImportableResponse{Conversations: slices.Concat(found...)}
	slices.SortStableFunc(list.GetConversations(), func(a, b *pb.Conversation) int {
		return b.GetUpdatedAt().AsTime().Compare(a.GetUpdatedAt().AsTime())
	})
	for n, err := range failures {
		if err == nil || fault.Has(err, reason.AgentMissing) {
			continue
		}
		problem := fault.From(err).Message
		if name := profiles[n].GetName(); name != "" {
			problem = fmt.Sprintf("In the profile %s: %s", name, problem)
		}
		list.Problems = append(list.Problems, problem)
	}
	return list, ctx.Err()
}

func (i *Importer) unclaimed(ctx context.Context, account *pb.Profile, workspace *pb.Workspace) (free []*pb.Conversation, err error) {
	listed, err := i.History.ListConversations(ctx, &pb.ListConversationsRequest{Target: profile.Target(account, workspace)})
	for _, conversation := range listed.GetConversations() {
		sessionID, err := session.OfConversation(ctx, i.DB, account, conversation.GetThreadId())
		if err != nil {
			return nil, err
		}
		if sessionID == "" {
			conversation.Agent, conversation.Profile = account.GetAgent(), account.GetName()
			free = append(free, conversation)
		}
	}
	return free, err
}
