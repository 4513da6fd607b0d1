package conformance_test

import (
	"net/http"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestTheOutcomeFollowsTurnsInATerminal(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Full)
		s.Send(model.Step{Status: http.StatusBadRequest})
		s.AwaitEnd()
		threadID := s.Get().GetAgentThreadId()
		inTerminal := func(work func()) []any {
			expect.Eventually(t, "the hand-over", func() bool {
				return expect.Reason(m.HandOver(m.Ctx, &pb.HandOverRequest{AppSessionId: s.ID})) == ""
			})
			work()
			taken, err := m.TakeBack(m.Ctx, &pb.TakeBackRequest{AppSessionId: s.ID})
			expect.NoError(t, err)
			turns, err := m.ListTurns(m.Ctx, &pb.ListTurnsRequest{AppSessionId: s.ID, PageSize: 1})
			expect.NoError(t, err)
			end, turn := taken.GetSession().GetLastRunEnd(), turns.GetTurns()[0]
			return []any{end.GetOutcome(), end.GetContinuable(), turn.GetState(), turn.GetEnd().GetContinuable()}
		}
		failed := []any{pb.RunOutcome_RUN_OUTCOME_FAILED, true, pb.TurnState_TURN_STATE_FAILED, true}
		succeeded := []any{pb.RunOutcome_RUN_OUTCOME_SUCCEEDED, false, pb.TurnState_TURN_STATE_SUCCEEDED, false}
		continueWork := func() string {
			return expect.Reason(m.ContinueWork(m.Ctx, &pb.ContinueWorkRequest{AppSessionId: s.ID}))
		}

		expect.Equal(t, "after nothing", inTerminal(func() {}), failed)
		failedAt := s.Get().GetLastRunEndedAt().AsTime()
		expect.Equal(t, "after a success", inTerminal(func() { m.PlayInTerminal(agent, threadID) }), succeeded)
		expect.Equal(t, "its time is later", s.Get().GetLastRunEndedAt().AsTime().After(failedAt), true)
		expect.Equal(t, "continuing", continueWork(), "NOTHING_TO_CONTINUE")

		fail := func() { m.Run(m.Terminal(agent, threadID, m.Model.Script(model.Step{Status: http.StatusBadRequest}))) }
		expect.Equal(t, "after a failure", inTerminal(fail), failed)

		// What is added straight after that is not taken for Homebase's own.
		unnoticed := m.PlayInTerminal(agent, threadID)
		s.Send(model.Step{Status: http.StatusBadRequest})
		s.AwaitEnd()
		s.AwaitRow("user " + unnoticed)
		expect.Equal(t, "after a later run of Homebase's", inTerminal(func() {}), failed)
	})
}
