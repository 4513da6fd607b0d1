package conformance_test

import (
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestRecordsUsage(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Full)
		s.Play(model.Step{Command: "true", UsedPercent: 29}, model.Step{Text: "Done.", UsedPercent: 29})
		expect.Equal(t, "two responses", s.Get().GetLastRunEnd().GetUsage(), &pb.TokenUsage{InputTokenCount: 200, OutputTokenCount: 20})
		s.Play(model.Step{Text: "Done.", UsedPercent: 58})
		session := s.Get()
		expect.Equal(t, "one response", session.GetLastRunEnd().GetUsage(), &pb.TokenUsage{InputTokenCount: 100, OutputTokenCount: 10})
		expect.Equal(t, "the session", session.GetUsage(), &pb.TokenUsage{InputTokenCount: 300, OutputTokenCount: 30})
		if used := session.GetContext(); used.GetTokenCount() < 100 || used.GetTokenCount() > 110 || used.GetWindowTokenCount() < 100_000 {
			t.Errorf("the context is %v", used)
		}

		listed, err := m.ListLimitReadings(m.Ctx, new(pb.ListLimitReadingsRequest))
		expect.NoError(t, err)
		var percents []float64
		for _, reading := range listed.GetReadings() {
			percents = append(percents, reading.GetUsedPercent())
			expect.Equal(t, "agent", reading.GetAgent(), agent)
			expect.Equal(t, "window", reading.GetWindowMinutes(), 300)
			expect.Equal(t, "resets at", reading.GetResetsAt().AsTime(), model.WindowResetsAt())
		}
		expect.Equal(t, "readings", percents, []float64{29, 58})

		// A refusal uses nothing, also in a conversation that has just been loaded.
		for _, before := range []func(){func() {}, m.Restart} {
			before()
			s.Resume() // Or the second would wait for the reset.
			prompt := s.Send(model.Step{LimitResetsAt: model.WindowResetsAt()})
			s.AwaitRow("user " + prompt)
			expect.Equal(t, "reason", s.AwaitEnd().GetReason(), "USAGE_LIMIT")
			expect.Equal(t, "the session", s.Get().GetUsage(), session.GetUsage())
		}
	})
}
