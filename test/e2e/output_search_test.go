package e2e_test

import (
	"strings"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestGrepSearchesEveryCommandAsShown(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		m.Write("build", "ok\n\x1b[32mwarning\x1b[0m: file a\n")
		m.Write("test", "warning: file b\n")
		s := m.NewSession(agent, harness.Full)
		s.Play(model.Step{Command: "cat build"}, model.Step{Delegate: m.Model.Script(model.Step{Command: "cat test"})}, model.Step{Command: "echo last"})
		build, test := s.Commands()[0].GetId()[:8], s.AwaitSubagent().Commands()[0].GetId()[:8]

		found := m.CLI("output", s.ID, "--grep", "warning: file")
		expect.Equal(t, "matches", found.Stdout, test+":1:warning: file b\n"+build+":2:warning: file a\n")
		expect.Contains(t, "their commands", found.Stderr, build+" $ cat build", test+" $ cat test (subagent ")
		expect.Contains(t, "with --json", m.MustCLI("output", s.ID, "--grep", "file a", "--json"), `"rowId":"`+build, `"lineNumber":2`)
		expect.Equal(t, "a subagent's command by its id", strings.TrimSpace(m.MustCLI("output", s.ID, test, "--grep", "file")), "1:warning: file b")
		expect.Equal(t, "a colour's code", m.CLI("output", s.ID, "--grep", "32").Status, 1)

		m.MustCLI("prune")
		expect.Contains(t, "once pruned", m.CLI("output", s.ID, "--grep", "warning").Stderr, "cat build: This output was deleted", "that could be searched")
	})
}
