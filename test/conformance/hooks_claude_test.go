package conformance_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

// setClaudeHooks gives the user a hook for each event: branches of a shell's case over its input.
func setClaudeHooks(t *testing.T, m *harness.Mesh, branches map[string]string) {
	hooks := map[string]json.RawMessage{}
	for event, branch := range branches {
		hooks[event] = fmt.Appendf(nil, `[{"hooks": [{"type": "command", "command": %q}]}]`, `case "$(cat)" in `+branch+` esac`)
	}
	settings, err := json.Marshal(map[string]any{"hooks": hooks})
	expect.NoError(t, err)
	m.Write(filepath.Join(m.Home, ".claude", "settings.json"), string(settings))
}

const refuseSecrets = `*swordfish*) echo 'No secrets.' >&2; exit 2;;`

func TestClaudeBlockedMessageIsSetAside(t *testing.T) {
	m := harness.New(t)
	setClaudeHooks(t, m, map[string]string{"UserPromptSubmit": refuseSecrets, "UserPromptExpansion": `*) echo 'No skills.' >&2; exit 2;;`})
	m.Write(filepath.Join(m.Home, ".claude", "commands", "haiku.md"), "Write a haiku.")
	s := m.NewSession(pb.Agent_AGENT_CLAUDE, harness.Ask)
	const why = "A hook blocked the message: No secrets."

	first := m.CLI("run", "--session", s.ID, "swordfish")
	expect.Equal(t, "the first message", []any{first.Status, s.Outline(), s.Queue()}, []any{1, []string{"end PROMPT_BLOCKED"}, []string{"BLOCKED swordfish"}})
	expect.Contains(t, "run", first.Stderr, why, "queue edit", "queue cancel")
	expect.Lacks(t, "run", first.Stderr, "resume")
	expect.Contains(t, "replacing the last", m.CLI("send", "--replace=last", s.ID, "other").Stderr, "still in the queue")
	listed, err := m.ListMessages(m.Ctx, &pb.ListMessagesRequest{AppSessionId: s.ID})
	expect.NoError(t, err)
	release := make(chan struct{})
	edited := m.Model.Script(model.Step{Text: "Better.", Hold: release})
	m.MustCLI("queue", "edit", s.ID, listed.GetMessages()[0].GetId(), edited)

	s.Submit("swordfish again")
	behind := s.Send()
	close(release)
	waited := m.CLI("wait", s.ID)
	expect.Equal(t, "wait", []any{waited.Status, waited.Stdout}, []any{1, s.ID[:8] + " blocked\n"})
	expect.Contains(t, "wait", waited.Stderr, why, "without the blocked one")
	expect.Contains(t, "queue", m.CLI("queue", s.ID).Stderr, why, "queue edit", "without the blocked one")
	m.MustCLI("queue", "resume", s.ID)
	m.MustCLI("wait", s.ID)
	expect.Equal(t, "prompts", m.Model.Prompts(), []string{edited, behind})
	expect.Lacks(t, "what the model read", lastRequest(m), "swordfish")

	s.Submit("/haiku")
	expect.Equal(t, "a skill", s.AwaitEnd().GetMessage(), "A hook blocked the message: No skills.")
	expect.Equal(t, "queue", s.Queue(), []string{"BLOCKED swordfish again", "BLOCKED /haiku"})
}

func TestClaudeBlockedSteerIsSetAside(t *testing.T) {
	m := harness.New(t)
	setClaudeHooks(t, m, map[string]string{"UserPromptSubmit": refuseSecrets})
	s := m.NewSession(pb.Agent_AGENT_CLAUDE, harness.Full)
	steer := func(text string) {
		before := m.Calls("SteerRun")
		m.MustCLI("send", "--steer", s.ID, text)
		expect.Eventually(t, "the steer to be handed over", func() bool { return m.Calls("SteerRun") > before })
	}
	const notice = "notice A hook blocked a steer: No secrets."

	first := s.Send(model.Step{Command: harness.Gate("go")})
	s.AwaitRow("command(OPEN) " + harness.Gate("go"))
	steer("swordfish")
	m.Open("go")
	s.AwaitSuccess()
	expect.Equal(t, "between steps", s.Outline(), []string{"user " + first, "command " + harness.Gate("go") + " → 0", notice, "agent Done.", "end"})
	expect.Contains(t, "wait", m.CLI("wait", s.ID).Stderr, "No secrets.", "queue edit")

	release := make(chan struct{})
	second := s.Send(model.Step{Text: "A long reply.", Hold: release})
	s.AwaitRow("agent(OPEN) A")
	steer("swordfish again")
	close(release)
	s.AwaitSuccess()
	expect.Equal(t, "after the reply", s.Outline()[5:], []string{"user " + second, "agent A long reply.", notice, "end"})
	expect.Equal(t, "queue", s.Queue(), []string{"BLOCKED swordfish", "BLOCKED swordfish again"})
}

func TestClaudeHooksLeaveATrace(t *testing.T) {
	m := harness.New(t)
	setClaudeHooks(t, m, map[string]string{
		"SessionStart":     `*) echo 'No such file.' >&2; exit 1;;`,
		"UserPromptSubmit": `*pause*) echo '{"continue": false, "stopReason": "Not today."}';;`,
		"PreToolUse":       `*forbidden*) echo 'Not that.' >&2; exit 2;; *risky*) echo '{"systemMessage": "Careful."}';;`,
		"PostToolUse":      `*final*) echo '{"continue": false, "stopReason": "Enough."}';;`,
		"Stop":             `*Early*) echo 'Run the tests.' >&2; exit 2;; *) echo '{"continue": false, "stopReason": "Rest."}';;`,
	})
	s := m.NewSession(pb.Agent_AGENT_CLAUDE, harness.Full)
	s.Play(model.Step{Command: "echo forbidden"}, model.Step{Command: "echo risky"}, model.Step{Text: "Early."})
	s.Play(model.Step{Command: "echo final"})
	s.Submit("pause")
	end := s.AwaitEnd()

	var notices []string
	for _, line := range s.Outline() {
		if text, ok := strings.CutPrefix(line, "notice "); ok {
			notices = append(notices, text)
		}
	}
	expect.Equal(t, "notices", notices, []string{
		"A SessionStart hook failed: No such file.", "A PreToolUse hook blocked a tool call: Not that.", "PreToolUse:Bash says: Careful.",
		"A Stop hook kept the agent at work: Run the tests.", "A Stop hook stopped the turn: Rest.", "A PostToolUse hook stopped the turn: Enough.",
	})
	// Claude keeps such a message, so it has arrived.
	expect.Equal(t, "the stopped message", []any{end.GetReason(), end.GetContinuable(), len(s.Queue())}, []any{"PROMPT_BLOCKED", false, 0})
	expect.Contains(t, "its end", end.GetMessage(), "Not today.")
}

func TestEditingABlockedMessageSparesClaudesBackgroundWork(t *testing.T) {
	m := harness.New(t)
	setClaudeHooks(t, m, map[string]string{"UserPromptSubmit": refuseSecrets})
	s := m.NewSession(pb.Agent_AGENT_CLAUDE, harness.Full)
	s.Play(model.Step{Command: harness.Sleep, Background: true})
	blocked := s.Submit("swordfish")
	expect.Equal(t, "reason", s.AwaitEnd().GetReason(), "PROMPT_BLOCKED")
	m.MustCLI("queue", "edit", s.ID, blocked, m.Model.Script(model.Step{Text: "Better."}))
	s.AwaitSuccess()
	expect.Contains(t, "timeline", strings.Join(s.Outline(), "\n"), "command(BACKGROUND) "+harness.Sleep, "agent Better.")
}
