package conformance_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func writeCodexRules(m *harness.Mesh) {
	m.Write(filepath.Join(m.Home, ".codex", "rules", "own.rules"), `
prefix_rule(pattern = ["./allowed"], decision = "allow")
prefix_rule(pattern = ["./guarded"], decision = "prompt")
prefix_rule(pattern = ["./forbidden"], decision = "forbidden")
`)
}

func configureCodexRules(t *testing.T, m *harness.Mesh) {
	t.Helper()
	m.EnableSubagents()
	for _, name := range []string{"plain", "allowed", "guarded", "forbidden", "blocked", "vetoed"} {
		m.Write(name, "#!/bin/sh\ntouch \"$1\"\n")
	}
	writeCodexRules(m)
	before, onRequest := filepath.Join(m.Home, "before"), filepath.Join(m.Home, "on-request")
	m.Write(before, "#!/bin/sh\ngrep -q ./blocked || exit 0\necho Blocked. >&2\nexit 2\n")
	m.Write(onRequest, `#!/bin/sh
grep -q ./vetoed || exit 0
echo '{"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "deny"}}}'
`)
	m.Write(filepath.Join(m.Home, ".codex", "hooks.json"), fmt.Sprintf(`{"hooks": {
		"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": %q}]}],
		"PermissionRequest": [{"matcher": "Bash", "hooks": [{"type": "command", "command": %q}]}]
	}}`, before, onRequest))
	trustCodexHooks(t, m)
}

// trustCodexHooks does what the user does in Codex's review of new hooks.
func trustCodexHooks(t *testing.T, m *harness.Mesh) {
	t.Helper()
	server := m.Command(m.Ctx, m.Env[harness.AgentVariable(pb.Agent_AGENT_CODEX)], "app-server")
	input, err := server.StdinPipe()
	expect.NoError(t, err)
	output, err := server.StdoutPipe()
	expect.NoError(t, err)
	expect.NoError(t, server.Start())
	fmt.Fprintln(input, `{"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}}`)
	fmt.Fprintln(input, `{"id": 2, "method": "hooks/list", "params": {}}`)
	var reply struct {
		ID     int
		Result struct {
			Data []struct {
				Hooks []struct{ Key, CurrentHash string }
			}
		}
	}
	for lines := bufio.NewScanner(output); reply.ID != 2 && lines.Scan(); {
		expect.NoError(t, json.Unmarshal(lines.Bytes(), &reply))
	}
	expect.NoError(t, input.Close())
	expect.NoError(t, server.Wait())
	for _, hook := range reply.Result.Data[0].Hooks {
		m.ConfigureCodex(fmt.Sprintf("hooks.state.%q.trusted_hash = %q", hook.Key, hook.CurrentHash))
	}
}

// escalated has a command ask to leave the sandbox.
func escalated(step func(*harness.Mesh, string) (model.Step, string)) func(*harness.Mesh, string) (model.Step, string) {
	return func(m *harness.Mesh, mark string) (model.Step, string) {
		call, trace := step(m, mark)
		call.Escalate = true
		return call, trace
	}
}

// outsideCase is commandCase for a file in the user's home folder.
func outsideCase(format string) func(*harness.Mesh, string) (model.Step, string) {
	return func(m *harness.Mesh, mark string) (model.Step, string) {
		path := filepath.Join(m.Home, mark)
		return model.Step{Command: fmt.Sprintf(format, path)}, path
	}
}

// patchCase is editCase for the model that has subagents, which edits through the shell.
func patchCase(format string) func(*harness.Mesh, string) (model.Step, string) {
	return func(m *harness.Mesh, mark string) (model.Step, string) {
		path := m.Path(fmt.Sprintf(format, mark))
		return model.Step{Command: "apply_patch <<'END'\n*** Begin Patch\n*** Add File: " + path + "\n+x\n*** End Patch\nEND\n"}, path
	}
}

// A command that the sandbox stops counts as refused.
var codexPermissions = []permissionCase{
	// The columns are plan, ask, accept-edits and full.
	{"an edit", patchCase("%s"), [...]verdict{asks, asks, runs, runs}},
	{"an edit outside the project", patchCase("../home/%s"), [...]verdict{asks, asks, asks, runs}},
	{"an edit in .git", patchCase(".git/%s"), [...]verdict{asks, asks, asks, runs}},

	{"a command", commandCase("./plain %s"), [...]verdict{refused, asks, runs, runs}},
	{"a compound command", commandCase("./plain %s 2>&1 | tail -1"), [...]verdict{refused, asks, runs, runs}},
	{"a command that writes outside", outsideCase("./plain %s"), [...]verdict{refused, asks, refused, runs}},
	{"a command that wants out", escalated(outsideCase("./plain %s")), [...]verdict{asks, asks, asks, refused}},
	{"a forced removal", commandCase("rm -rf x; touch %s"), [...]verdict{asks, asks, asks, refused}},

	{"an allowed command", commandCase("./allowed %s"), [...]verdict{runs, runs, runs, runs}},
	{"an allowed command that writes outside", outsideCase("./allowed %s"), [...]verdict{runs, refused, runs, runs}},
	{"an allowed command beside another", outsideCase("./allowed x; ./plain %s"), [...]verdict{refused, asks, refused, runs}},

	{"a command with a prompt rule", commandCase("./guarded %s"), [...]verdict{asks, asks, asks, refused}},
	{"the same in a pipe", commandCase("./guarded %s | tail -1"), [...]verdict{asks, asks, asks, refused}},
	{"the same beside an allowed one", commandCase("./allowed x && ./guarded %s"), [...]verdict{asks, asks, asks, refused}},
	// Codex holds its rules against a script only if that has no redirection or substitution.
	{"the same with a redirection", commandCase("./guarded %s 2>&1"), [...]verdict{refused, asks, runs, runs}},
	{"a forbidden command", commandCase("./forbidden %s"), [...]verdict{refused, refused, refused, refused}},
	{"the same in a list", commandCase("./plain x; ./forbidden %s"), [...]verdict{refused, refused, refused, refused}},
	{"a command that a hook blocks", commandCase("./blocked %s"), [...]verdict{refused, refused, refused, refused}},
	{"a request that a hook denies", escalated(commandCase("./vetoed %s")), [...]verdict{refused, refused, refused, refused}},

	{"a subagent's command", bySubagent(commandCase("./plain %s")), [...]verdict{refused, asks, runs, runs}},
	{"a subagent's command that writes outside", bySubagent(outsideCase("./plain %s")), [...]verdict{refused, asks, refused, runs}},
	{"a subagent's command with a prompt rule", bySubagent(commandCase("./guarded %s")), [...]verdict{asks, asks, asks, refused}},
	{"a subagent's forbidden command", bySubagent(commandCase("./forbidden %s")), [...]verdict{refused, refused, refused, refused}},
	{"a subagent's command that a hook blocks", bySubagent(commandCase("./blocked %s")), [...]verdict{refused, refused, refused, refused}},
}

func TestCodexPermissions(t *testing.T) {
	checkPermissions(t, pb.Agent_AGENT_CODEX, func(m *harness.Mesh) { configureCodexRules(t, m) }, codexPermissions)
}

func TestAlwaysDoesNotOverrideACodexPromptRule(t *testing.T) {
	m := harness.New(t)
	m.Write("guarded", "#!/bin/sh\n")
	s, guarded := m.NewSession(pb.Agent_AGENT_CODEX, harness.AcceptEdits), model.Step{Command: "./guarded", Escalate: true}
	s.Send(guarded, guarded)
	expect.Equal(t, "rules without one", len(s.Answer(harness.Always).GetAlwaysRules()), 1)
	s.AwaitSuccess()

	writeCodexRules(m)
	m.Restart()
	s.Send(guarded, guarded)
	expect.Equal(t, "rules with one", s.Answer(harness.Always).GetAlwaysRules(), nil)
	s.Answer(harness.Deny)
}

func TestAlwaysCoversOnlyTheCodexRequestThatWasShown(t *testing.T) {
	m := harness.New(t)
	m.Write("sub/keep", "")
	s, command := m.NewSession(pb.Agent_AGENT_CODEX, harness.Ask), model.Step{Command: "touch a"}
	edit := model.Step{Edit: &model.Edit{Path: m.Path("b"), New: "x"}}
	s.Send(command, edit)
	s.Answer(harness.Always)
	s.Answer(harness.Always)
	s.AwaitSuccess()
	s.Play(command, edit)

	for name, step := range map[string]model.Step{
		"another argument": {Command: "touch a c"},
		"a second command": {Command: "touch a; touch c"},
		"another folder":   {Tool: "exec_command", Input: map[string]any{"cmd": "touch a", "workdir": m.Path("sub")}},
		"a way out":        {Command: "touch a", Escalate: true},
		"another file":     {Edit: &model.Edit{Path: m.Path("c"), New: "x"}},
	} {
		s.Send(step)
		expect.Equal(t, "asked for "+name, denyAll(t, s), true)
	}
}

func TestAgentDefaultAsksInAProjectThatCodexDistrusts(t *testing.T) {
	m := harness.New(t)
	m.ConfigureCodex(fmt.Sprintf("projects.%q.trust_level = 'untrusted'", m.Project))
	s := m.NewSession(pb.Agent_AGENT_CODEX, harness.AgentDefault)
	s.Send(model.Step{Command: "touch made"})
	expect.Equal(t, "asked and made", []bool{denyAll(t, s), m.Exists("made")}, []bool{true, false})
}
