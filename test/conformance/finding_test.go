package conformance_test

import (
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestWhatWasSaidIsFoundUntilItIsDeleted(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Full)
		prompt := "Is the café open? " + m.Model.Script(model.Step{Command: "echo cafe"}, model.Step{Reasoning: "A cafe.", Text: "The CAFÉ is shut."})
		s.Submit(prompt)
		s.AwaitSuccess()
		search := func() (excerpts []string) {
			found, err := m.SearchSessions(m.Ctx, &pb.SearchSessionsRequest{Query: "cafe"})
			expect.NoError(t, err)
			for _, hit := range found.GetHits() {
				excerpts = append(excerpts, hit.GetExcerpt())
			}
			return excerpts
		}
		expect.Equal(t, "hits", search(), []string{"The CAFÉ is shut.", prompt})
		expect.Contains(t, "export", m.MustCLI("export", s.ID), "> "+prompt, "```sh\necho cafe\n```", "The CAFÉ is shut.")

		conversation := s.Get().GetAgentThreadId()
		m.MustCLI("delete", s.ID)
		expect.Equal(t, "hits after the deletion", search(), nil)
		expect.Equal(t, "the agent's own history", holdsHistory(t, m.Home, conversation), true)
	})
}
