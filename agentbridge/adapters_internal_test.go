package agentbridge

import (
	"slices"
	"testing"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/registry"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/test/expect"
)

func TestEachAdapterMatchesItsDescriptor(t *testing.T) {
	adapters := builtIn(Env{Dir: home.Dir(t.TempDir())})
	expect.Equal(t, "adapters", len(adapters), len(registry.All()))
	for _, described := range registry.All() {
		adapter, err := adapters.of(described.ID)
		expect.NoError(t, err)
		_, switches := adapter.(agent.ModeSwitcher)
		expect.Equal(t, described.Name+" switches modes", switches, slices.Contains(described.Capabilities, pb.Capability_CAPABILITY_SWITCH_MODE))
	}
}

func TestAnAdapterWithoutTheOptionalInterfaces(t *testing.T) {
	target := &pb.AgentTarget{Agent: registry.Codex.ID}
	adapters := Adapters{target.GetAgent(): struct{ agent.Adapter }{}}
	b := &bridge{adapters: adapters}
	h := history{adapters}

	for conversation, want := range map[string]pb.Delivery{"": pb.Delivery_DELIVERY_ABSENT, "bound": pb.Delivery_DELIVERY_UNCERTAIN} {
		found, err := b.FindMessage(t.Context(), &pb.FindMessageRequest{Spec: &pb.RunSpec{Target: target, AgentThreadId: conversation}})
		expect.NoError(t, err)
		expect.Equal(t, "delivery", found.GetDelivery(), want)
	}
	expect.Equal(t, "release", expect.Reason(b.ReleaseConversation(t.Context(), &pb.ReleaseConversationRequest{Target: target})), "CAPABILITY_MISSING")

	listed, err := h.ListConversations(t.Context(), &pb.ListConversationsRequest{Target: target})
	expect.NoError(t, err)
	expect.Equal(t, "conversations", len(listed.GetConversations()), 0)
	stat, err := h.StatConversation(t.Context(), &pb.StatConversationRequest{Target: target})
	expect.NoError(t, err)
	expect.Equal(t, "it has no time", stat.GetSavedAt() == nil, true)
	err = noHistory{}.ReadConversation(t.Context(), target, "bound", nil)
	expect.Equal(t, "reading", expect.Reason(nil, err), "CONVERSATION_NOT_FOUND")
	expect.Equal(t, "output", expect.Reason(h.ReadSavedOutput(t.Context(), &pb.ReadSavedOutputRequest{Target: target})), "OUTPUT_NOT_FOUND")
}
