package conformance_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestTellsARateLimitFromThePlansLimit(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s, resetsAt := m.NewSession(agent, harness.Full), time.Now().Add(time.Hour).Truncate(time.Second)
		// Background work keeps the agent's process, which reports a limit only once.
		s.Play(model.Step{Command: harness.Sleep, Background: true})

		tooFast, usedUp := model.Step{Status: http.StatusTooManyRequests}, model.Step{LimitResetsAt: resetsAt}
		for _, step := range []model.Step{tooFast, usedUp, usedUp, tooFast} {
			s.Resume()
			s.AwaitRow("user " + s.Send(step))
			end := s.AwaitEnd()
			want := []any{true, (*timestamppb.Timestamp)(nil)}
			if step.Status == 0 {
				want = []any{false, timestamppb.New(resetsAt)}
			}
			expect.Equal(t, end.GetMessage(), []any{end.GetRateLimited(), end.GetResetsAt()}, want)
			expect.Equal(t, "reason and offer", []any{end.GetReason(), end.GetContinuable()}, []any{"USAGE_LIMIT", true})
		}
	})
}

func TestContinuesAfterACrash(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Full)
		prompt := s.Send(model.Step{Command: harness.Sleep})
		m.AwaitSleeping(1)
		m.Crash("agentbridge")
		expect.Equal(t, "reason", s.AwaitEnd().GetReason(), "AGENT_LOST")

		expect.Equal(t, "continue", expect.Reason(m.ContinueWork(m.Ctx, &pb.ContinueWorkRequest{AppSessionId: s.ID})), "")
		expect.Eventually(t, "the model to be asked", func() bool { return strings.Contains(lastRequest(m), "Continue from where you left off.") })
		expect.Contains(t, "what it is told", lastRequest(m), prompt)
	})
}
