package history

import (
	"context"
	"fmt"
	"slices"
	"sync"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/services/outbox/store"
)

// List returns a worktree's conversations that have no session, under every
// profile. An agent that is not installed has none.
func (i *Importer) List(ctx context.Context, workspace *pb.Workspace) (*pb.ListImportableResponse, error) {
	profiles, err := i.Store.Profiles(ctx)
	if err != nil {
		return nil, err
	}
	found, failures := make([][]*pb.Conversation, len(profiles)), make([]error, len(profiles))
	var listing sync.WaitGroup
	for n, profile := range profiles {
		listing.Go(func() { found[n], failures[n] = i.unclaimed(ctx, profile, workspace) })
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

func (i *Importer) unclaimed(ctx context.Context, profile *pb.Profile, workspace *pb.Workspace) (free []*pb.Conversation, err error) {
	listed, err := i.History.ListConversations(ctx, &pb.ListConversationsRequest{Target: store.Target(profile, workspace)})
	for _, conversation := range listed.GetConversations() {
		sessionID, err := i.Store.SessionOf(ctx, profile, conversation.GetThreadId())
		if err != nil {
			return nil, err
		}
		if sessionID == "" {
			conversation.Agent, conversation.Profile = profile.GetAgent(), profile.GetName()
			free = append(free, conversation)
		}
	}
	return free, err
}
