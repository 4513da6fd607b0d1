package smoke_test

import (
	"strings"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestMain(m *testing.M) { harness.Main(m) }

func TestOneRealTurn(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Ask)
		prompt := m.Model.Script(model.Step{Command: "touch file && echo touched"}, model.Step{Text: "All is well."})
		m.MustCLI("send", s.ID, prompt)
		s.Answer(harness.Allow)
		s.AwaitSuccess()
		expect.Equal(t, "timeline", s.Outline(), []string{"user " + prompt, "command touch file && echo touched → 0", "request", "agent All is well.", "end"})
		expect.Equal(t, "output", strings.TrimSpace(s.Output(s.AwaitOutput(harness.Complete))), "touched")
		expect.Equal(t, "the file", m.Exists("file"), true)
	})
}
