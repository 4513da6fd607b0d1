package conformance_test

import (
	"path/filepath"
	"slices"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func command(s *harness.Session, text string) *pb.RunEnd {
	s.Submit(text)
	return s.AwaitEnd()
}

func TestCompactsAndClears(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		s := m.NewSession(agent, harness.Ask)
		command(s, "/compact")
		expect.Equal(t, "with nothing to compact, the queue", len(s.Queue()), 0)
		s.Play(model.Step{Text: "The password is swordfish."})
		s.Play(model.Step{Text: "Noted."}, model.Step{Text: "<summary>We talked about fish.</summary>"})
		from := len(s.Outline())
		command(s, "/compact")
		expect.Equal(t, "timeline", s.Outline()[from:], []string{"user /compact", "notice The conversation was compacted.", "end"})

		m.Restart()
		compacted := s.Play()
		expect.Contains(t, "request", lastRequest(m), "We talked about fish.")
		expect.Lacks(t, "request", lastRequest(m), "swordfish")

		from = len(s.Outline())
		command(s, "/clear")
		m.Restart()
		first := s.Play()
		expect.Lacks(t, "request", lastRequest(m), compacted, "about fish")
		m.Restart()
		s.Play()
		expect.Contains(t, "request", lastRequest(m), first)
		expect.Equal(t, "timeline", s.Outline()[from:from+4], []string{
			"user /clear", "notice The conversation was cleared. The agent will not remember what is above.", "end", "user " + first,
		})
	})
}

func TestListsAndRunsSkills(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		folder := map[pb.Agent]string{pb.Agent_AGENT_CODEX: ".codex", pb.Agent_AGENT_CLAUDE: ".claude"}[agent]
		skill := func(root, name string) {
			m.Write(filepath.Join(root, folder, "skills", name, "SKILL.md"), "---\nname: "+name+"\ndescription: Writes verse.\n---\nCount the syllables of a "+name+".\n")
		}
		skill(m.Home, "haiku")
		skill(m.Project, "sonnet")
		s := m.NewSession(agent, harness.Ask)
		names := func() (names []string) {
			listed, err := m.ListSlashCommands(m.Ctx, &pb.ListSlashCommandsRequest{ProjectDirectory: m.Project, Agent: agent})
			expect.NoError(t, err)
			for _, listed := range listed.GetCommands() {
				names = append(names, listed.GetName())
			}
			return slices.DeleteFunc(names, func(name string) bool { return !slices.Contains([]string{"clear", "compact", "haiku", "sonnet"}, name) })
		}
		expect.Equal(t, "commands", names(), []string{"clear", "compact", "haiku"})
		m.MustCLI("trust")
		expect.Equal(t, "commands when trusted", names(), []string{"clear", "compact", "haiku", "sonnet"})

		prompt := m.Model.Script(model.Step{Text: "An old pond."})
		command(s, "/haiku "+prompt)
		expect.Contains(t, "request", lastRequest(m), "Count the syllables of a haiku.")
		expect.Equal(t, "timeline", s.Outline(), []string{"user /haiku " + prompt, "agent An old pond.", "end"})

		command(s, "/tmp is full")
		expect.Contains(t, "request", lastRequest(m), "/tmp is full")

		for _, name := range []string{"/theme", "/model"} {
			end := command(s, name)
			expect.Equal(t, "reason", end.GetReason(), "TERMINAL_ONLY")
			expect.Contains(t, "message", end.GetMessage(), name+" only works in", "homebase resume")
		}
		expect.Equal(t, "queue", len(s.Queue()), 0)
	})
}

func TestCodexReviews(t *testing.T) {
	m := harness.New(t)
	s := m.NewSession(pb.Agent_AGENT_CODEX, harness.Full)
	prompt := m.Model.Script(model.Step{Command: "true"}, model.Step{Text: "It looks right."})
	command(s, "/review "+prompt)
	expect.Equal(t, "timeline", s.Outline(), []string{"user /review " + prompt, "command true → 0", "agent It looks right.", "end"})

	s.Submit("/review " + m.Model.Script(model.Step{Command: harness.Sleep}))
	m.AwaitSleeping(1)
	server := m.AgentPIDs(pb.Agent_AGENT_CODEX)
	s.Stop()
	m.AwaitSleeping(0)
	expect.Equal(t, "reason", s.AwaitEnd().GetReason(), "STOPPED")
	expect.Equal(t, "the server", m.AgentPIDs(pb.Agent_AGENT_CODEX), server)

	// A reviewer never asks, and its commands end with it.
	s.Update(&pb.UpdateSessionRequest{PermissionMode: harness.Ask.Enum(), Model: new("gpt-chosen")})
	command(s, "/review "+m.Model.Script(model.Step{Command: "touch made; " + harness.Sleep, Background: true}))
	expect.Equal(t, "it wrote unasked", m.Exists("made"), false)
	expect.Equal(t, "background work", len(s.Get().GetBackgroundRunIds()), 0)
	expect.Contains(t, "request", lastRequest(m), `"model":"gpt-chosen"`)
}

func TestClaudeRunsAForkingSkillOnce(t *testing.T) {
	m := harness.New(t)
	m.Write(filepath.Join(m.Home, ".claude/skills/deploy/SKILL.md"), "---\nname: deploy\ndescription: Deploys.\ncontext: fork\n---\n$ARGUMENTS\n")
	s := m.NewSession(pb.Agent_AGENT_CLAUDE, harness.Full)
	command(s, "/deploy "+m.Model.Script(model.Step{Text: "Deployed."}))
	expect.Equal(t, "timeline", s.Outline()[1:], []string{"subagent", "agent Deployed.", "end"})

	s.Submit("/deploy " + m.Model.Script(model.Step{Command: "echo ran >>count; " + harness.Sleep}))
	m.AwaitSleeping(1)
	s.AwaitRow("subagent(BACKGROUND)")
	m.Crash("agentbridge")
	expect.Equal(t, "reason", s.AwaitEnd().GetReason(), "AGENT_LOST")
	expect.Equal(t, "queue", len(s.Queue()), 0)
	expect.Equal(t, "side effects", m.Read("count"), "ran\n")
}
