package conformance_test

import (
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestCountsTheTokensOfCompactionAndSubagents(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		m.EnableSubagents()
		s := m.NewSession(agent, harness.Full)
		awaitAllCounted := func(what string) {
			t.Helper()
			expect.Eventually(t, "the tokens of "+what, func() bool {
				used, responses := s.Get().GetUsage(), int64(len(m.Model.Requests()))
				return used.GetInputTokenCount() == 100*responses && used.GetOutputTokenCount() == 10*responses
			})
		}
		s.Play()
		s.Submit("/compact")
		s.AwaitSuccess()
		awaitAllCounted("compaction")

		s.Play(model.Step{Delegate: m.Model.Script(model.Step{Text: "Reported."})})
		s.AwaitRow("subagent Reported.")
		awaitAllCounted("a subagent")
	})
}
