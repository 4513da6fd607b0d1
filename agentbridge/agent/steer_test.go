package agent_test

import (
	"testing"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

func TestAMessageIsOursUnderEitherID(t *testing.T) {
	reading := agent.NewReading(&pb.ReadConversationRequest{OwnMessageIds: []string{"ours"}}, nil)
	for id, want := range map[string]bool{"ours": true, agent.SteerID("ours"): true, "other": false, agent.SteerID("other"): false} {
		expect.Equal(t, id, reading.Own(id), want)
	}
}
