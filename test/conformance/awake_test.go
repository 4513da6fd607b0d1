package conformance_test

import (
	"path/filepath"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

// A test has no power manager to ask, so a script stands in for the inhibitor.
func TestKeepsTheComputerAwake(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		m.EnableSubagents()
		inhibitor := filepath.Join(m.Root, "bin", "systemd-inhibit")
		m.Write(inhibitor, "#!/bin/sh\nfor last; do :; done\n\"$last\"\n")
		m.Env["PATH"] = filepath.Dir(inhibitor) + ":" + m.Env["PATH"]
		await := func(what string, count int) {
			expect.Eventually(t, what, func() bool { return len(m.Find("/bin/sh "+inhibitor+" --what=idle")) == count })
		}

		s, reply, ask := m.NewSession(agent, harness.Ask), make(chan struct{}), make(chan struct{})
		s.Send(model.Step{Delegate: m.Model.Script(model.Step{Command: "touch made", Hold: ask})}, model.Step{Text: "Delegated now.", Hold: reply})
		await("a run to keep it awake", 1)
		close(reply)
		s.AwaitSuccess()
		await("it to be free to sleep", 0)
		close(ask)
		await("a request to keep it awake", 1)
		m.Crash("agentbridge")
		await("a crash to free it", 0)
	})
}
