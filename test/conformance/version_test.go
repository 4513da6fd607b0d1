package conformance_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/rig"
)

// oldAgents are launchers that make an agent seem to be version 0.9.1, in each way that
// old ones show it.
var oldAgents = map[string]string{
	"in its greeting": `"$agent" "$@" | sed -u -E 's,("claude_code_version":"|"userAgent":"homebase/)[0-9.]+,\10.9.1,'`,
	"only when asked": `"$agent" "$@" | sed -u -E 's,"(claude_code_version|userAgent)","unknown",'`,
	"by failing":      `echo "unknown option $1" >&2; exit 2`,
}

const oldVersionFlag = `test "$1" = --version && { "$agent" --version | sed -E 's/[0-9]+\.[0-9.]+/0.9.1/'; exit; }` + "\n"

func commandName(agent pb.Agent) string {
	return strings.ToLower(strings.TrimPrefix(agent.String(), "AGENT_"))
}

// oldestPinned returns the version on which `make oldest-agents` runs the tests.
func oldestPinned(m *harness.Mesh, agent pb.Agent) string {
	pin := regexp.MustCompile(`(?m)^OLDEST_` + strings.ToUpper(commandName(agent)) + ` .*@(.*)$`)
	return pin.FindStringSubmatch(m.Read(filepath.Join(rig.Repository(), "Makefile")))[1]
}

func TestAnOldAgentIsRefusedBeforeAnyMessage(t *testing.T) {
	t.Parallel()
	for how, script := range oldAgents {
		t.Run(how, func(t *testing.T) {
			harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
				launcher := launchThrough(m, agent, "")
				upgraded := m.Read(launcher) + `exec "$agent" "$@"`
				m.Write(launcher, m.Read(launcher)+oldVersionFlag+script)
				refusal := fmt.Sprintf("0.9.1 is too old: Homebase needs %s or later. Upgrade %s with `%s update`.", oldestPinned(m, agent), launcher, commandName(agent))
				expect.Contains(t, "doctor without a mesh", m.CLI("doctor").Stdout, refusal)

				s := m.NewSession(agent, harness.Full)
				prompt := s.Send()
				end := s.AwaitEnd()
				expect.Equal(t, "reason", end.GetReason(), "AGENT_TOO_OLD")
				expect.Contains(t, "message", end.GetMessage(), refusal)
				expect.Equal(t, "queue", s.Queue(), []string{"FAILED " + prompt})
				expect.Equal(t, "requests to the model", len(m.Model.Requests()), 0)

				listed, err := m.ListAgents(m.Ctx, &pb.ListAgentsRequest{Agent: agent})
				expect.NoError(t, err)
				status := listed.GetAgents()[0]
				expect.Equal(t, "its status", []string{status.GetVersion(), status.GetProblemReason()}, []string{"0.9.1", "AGENT_TOO_OLD"})
				doctor := m.MustCLI("doctor")
				expect.Contains(t, "doctor", doctor, refusal)
				expect.Lacks(t, "doctor", doctor, "Sign in")

				m.Write(launcher, upgraded) // That needs no restart.
				s.Resume()
				s.AwaitSuccess()
			})
		})
	}
}

func TestTheVersionCostsATurnNoProcess(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		starts := filepath.Join(m.Root, "starts")
		launchThrough(m, agent, fmt.Sprintf(`echo "$1" >> %q; exec "$agent" "$@"`, starts))
		m.NewSession(agent, harness.Ask).Play()
		expect.Lacks(t, "the agent's starts", m.Read(starts), "--version")
	})
}
