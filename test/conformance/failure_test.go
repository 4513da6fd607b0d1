package conformance_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestMissingAgentKeepsTheMessage(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		installed, absent := m.Env[harness.AgentVariable(agent)], filepath.Join(m.Root, "not-installed")
		m.Env[harness.AgentVariable(agent)] = absent
		s := m.NewSession(agent, harness.Ask)
		prompt := s.Send()

		end := s.AwaitEnd()
		expect.Equal(t, "reason", end.GetReason(), "AGENT_MISSING")
		expect.Contains(t, "message", end.GetMessage(), absent, harness.AgentVariable(agent))
		expect.Equal(t, "queue", s.Queue(), []string{"FAILED " + prompt})

		expect.NoError(t, os.Symlink(installed, absent))
		s.Resume()
		s.AwaitSuccess()
		expect.Equal(t, "prompts", m.Model.Prompts(), []string{prompt})
	})
}

func TestSignedOutAgentKeepsTheMessage(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		delete(m.Env, "CLAUDE_CODE_OAUTH_TOKEN")
		m.ConfigureCodex("model_providers.scripted.requires_openai_auth = true")
		s := m.NewSession(agent, harness.Ask)
		prompt := s.Send()

		end := s.AwaitEnd()
		expect.Equal(t, "reason", end.GetReason(), "AGENT_SIGNED_OUT")
		expect.Contains(t, "message", end.GetMessage(), "`homebase login --agent "+strings.ToLower(strings.TrimPrefix(agent.String(), "AGENT_"))+"`")
		expect.Equal(t, "queue", s.Queue(), []string{"FAILED " + prompt})

		// Signing in needs no restart of the mesh.
		m.Write(filepath.Join(m.Home, ".codex", "auth.json"), `{"OPENAI_API_KEY": "scripted"}`)
		m.Write(filepath.Join(m.Home, ".claude", "settings.json"), `{"env": {"ANTHROPIC_API_KEY": "scripted"}}`)
		s.Resume()
		s.AwaitSuccess()
		expect.Equal(t, "prompts", m.Model.Prompts(), []string{prompt})
	})
}

func TestUsageLimitHoldsTheQueue(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s, release, resets := m.NewSession(agent, harness.Ask), make(chan struct{}), time.Now().Add(3*time.Hour).Truncate(time.Second)
		first := s.Send(model.Step{LimitResetsAt: resets, Hold: release})
		var waiting []string
		for range 9 {
			waiting = append(waiting, "QUEUED "+s.Send())
		}
		close(release)

		end := s.AwaitEnd()
		expect.Equal(t, "outcome", end.GetOutcome(), pb.RunOutcome_RUN_OUTCOME_USAGE_LIMIT)
		expect.Equal(t, "resets at", end.GetResetsAt().AsTime(), resets)
		expect.Equal(t, "queue", s.Queue(), waiting)
		expect.Equal(t, "timeline", s.Outline(), []string{"user " + first, "end USAGE_LIMIT"})
	})
}

func TestModelErrorEndsTheRun(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Ask)
		for status, reason := range map[int]string{http.StatusInternalServerError: "MODEL_ERROR", http.StatusUnauthorized: "AGENT_SIGNED_OUT"} {
			prompt := s.Send(model.Step{Status: status})
			expect.Equal(t, "reason", s.AwaitEnd().GetReason(), reason)
			s.AwaitRow("user " + prompt)
			expect.Equal(t, "held with nothing waiting", s.Get().GetQueueHeld(), false)
		}
		expect.Lacks(t, "timeline", strings.Join(s.Outline(), "\n"), "(OPEN)", "agent")
		s.Play()
	})
}

func TestShowsThatItIsRetrying(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		delete(m.Env, "CLAUDE_CODE_MAX_RETRIES")
		m.Model.Close()
		s := m.NewSession(agent, harness.Ask)
		prompt := s.Send()
		expect.Eventually(t, "a retry", func() bool { return s.Get().GetActiveRun().GetRetrying() != "" })
		s.AwaitRow("user " + prompt)
		s.Stop()
		expect.Equal(t, "reason", s.AwaitEnd().GetReason(), "STOPPED")
	})
}

func TestAgentThatDiesEndsTheRun(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		m.ConfigureCodex("shell_environment_policy.inherit = 'core'")
		s := m.NewSession(agent, harness.Full)
		first := s.Send(model.Step{Command: harness.Sleep + " | " + harness.Sleep})
		m.AwaitSleeping(2)
		second := s.Send()
		for _, pid := range m.AgentPIDs(agent) {
			expect.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
		}

		expect.Equal(t, "reason", s.AwaitEnd().GetReason(), "AGENT_EXITED")
		expect.Equal(t, "commands left running", len(m.Find(harness.Sleep)), 0)
		expect.Equal(t, "queue", s.Queue(), []string{"QUEUED " + second})
		s.Resume()
		s.AwaitSuccess()
		expect.Contains(t, "history", lastRequest(m), first, second)
	})
}

// No real agent is newer than itself, so a filter on its output stands in.
func TestUnknownEventsBecomeRows(t *testing.T) {
	filters := map[pb.Agent]string{
		pb.Agent_AGENT_CODEX: `/"item\/completed".*"agentMessage"/ { p; h; s/"agentMessage"/"hologram"/; s/"id":"/&x/; p; ` +
			`g; s/item\/completed/thread\/mood/; a not even JSON` + "\n}\n" + `/"turn\/completed"/ s/"status":"completed"/"status":"ascended"/`,
		pb.Agent_AGENT_CLAUDE: `/^{"type":"assistant"/ { p; h; s/"type":"text"/"type":"hologram"/; p; ` +
			`g; s/"assistant"/"mood"/; a not even JSON` + "\n}\n" + `/"type":"result"/ s/"usage":{/"usage":7,"was":{/`,
	}
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		newer, filter := filepath.Join(m.Root, "newer"), filepath.Join(m.Root, "filter.sed")
		m.Write(filter, filters[agent])
		m.Write(newer, fmt.Sprintf("#!/bin/sh\n%q \"$@\" | sed -u -f %q\n", m.Env[harness.AgentVariable(agent)], filter))
		m.Env[harness.AgentVariable(agent)] = newer

		s := m.NewSession(agent, harness.Ask)
		s.Play()
		outline := s.Outline()
		expect.Equal(t, "known rows", slices.Contains(outline, "agent Done."), true)
		expect.Contains(t, "timeline", strings.Join(outline, "\n"), "unknown hologram", "mood")
	})
}
