package conformance_test

import (
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestTurnsFromAPlainResumeComeBeforeTheNextRun(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Full)
		first := s.Play()
		m.Restart() // Codex lets go of the thread.
		// A turn that ends sooner would pass for the end of Homebase's own.
		typed := m.PlayInTerminal(agent, s.Get().GetAgentThreadId(), model.Step{Command: "sleep 2"})
		next := s.Play()
		expect.Equal(t, "timeline", said(s), []string{
			"user " + first, "agent Done.", "user " + typed, "command sleep 2 → 0", "agent Done.", "user " + next, "agent Done.",
		})
	})
}
