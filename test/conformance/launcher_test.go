package conformance_test

import (
	"fmt"
	"path/filepath"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
)

// launchThrough puts a script in an agent's place. In it, $agent is the real one.
func launchThrough(m *harness.Mesh, agent pb.Agent, script string) (launcher string) {
	launcher = filepath.Join(m.Root, "launcher")
	m.Write(launcher, fmt.Sprintf("#!/bin/sh\nagent=%q\n%s\n", m.Env[harness.AgentVariable(agent)], script))
	m.Env[harness.AgentVariable(agent)] = launcher
	return launcher
}

func TestALauncherMayPrintWithoutANewline(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		launchThrough(m, agent, `echo 'Using node v1.2.3'; printf '\033]0;title\007{"ready"} '; exec "$agent" "$@"`)
		s := m.NewSession(agent, harness.Ask)
		prompt := s.Play()
		expect.Equal(t, "timeline", s.Outline(), []string{"user " + prompt, "agent Done.", "end"})
	})
}

func TestLastOutputHasNoColourCodes(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		launchThrough(m, agent, `printf '\033[31mERROR\033[0m out of memory\n' >&2; exit 1`)
		s := m.NewSession(agent, harness.Ask)
		s.Send()
		expect.Contains(t, "the run's end", s.AwaitEnd().GetMessage(), "Its last output was: ERROR out of memory")
	})
}
