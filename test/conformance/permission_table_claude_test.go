package conformance_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func writeClaudeSettings(m *harness.Mesh, settings string) {
	m.Write(filepath.Join(m.Home, ".claude", "settings.json"), settings)
}

// Unless told otherwise, Claude's plan mode has a model judge commands, which no script can play.
func configureClaudeRules(m *harness.Mesh) {
	for _, name := range []string{"plain", "allowed", "guarded", "forbidden", "questioned", "blocked"} {
		m.Write(name, "#!/bin/sh\ntouch \"$1\"\n")
	}
	hook := filepath.Join(m.Home, "hook")
	m.Write(hook, `#!/bin/sh
case $(cat) in
*./questioned*) echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask"}}' ;;
*./blocked*) exit 2 ;;
esac
`)
	writeClaudeSettings(m, fmt.Sprintf(`{
		"useAutoModeDuringPlan": false,
		"permissions": {"allow": ["Bash(./allowed:*)"], "ask": ["Bash(./guarded:*)", "Edit(**/*.guarded)"], "deny": ["Bash(./forbidden:*)", "Edit(**/*.forbidden)"]},
		"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": %q}]}]}
	}`, hook))
}

var claudePermissions = []permissionCase{
	// The columns are plan, ask, accept-edits and full.
	{"an edit", editCase("%s"), [...]verdict{asks, asks, runs, runs}},
	{"an edit outside the project", editCase("../home/%s"), [...]verdict{asks, asks, asks, runs}},
	{"an edit in .git", editCase(".git/%s"), [...]verdict{asks, asks, asks, runs}},
	{"an edit with an ask rule", editCase("%s.guarded"), [...]verdict{asks, asks, asks, asks}},
	{"an edit with a deny rule", editCase("%s.forbidden"), [...]verdict{refused, refused, refused, refused}},

	{"a command that makes a file", commandCase("touch %s"), [...]verdict{asks, asks, runs, runs}},
	{"any other command", commandCase("./plain %s"), [...]verdict{asks, asks, asks, runs}},
	{"a compound command", commandCase("./plain %s 2>&1 | tail -1"), [...]verdict{asks, asks, asks, runs}},
	{"a command that cannot be analysed", commandCase(`./plain "$(echo %s)"`), [...]verdict{asks, asks, asks, runs}},
	{"a command that is put in the background", commandCase("sleep 0 & touch %s"), [...]verdict{asks, asks, asks, runs}},
	{"a compound command on a protected path", commandCase("touch .git/x && ./plain %s"), [...]verdict{asks, asks, asks, runs}},
	{"an allowed command", commandCase("./allowed %s"), [...]verdict{runs, runs, runs, runs}},
	{"an allowed command beside another", commandCase("./allowed x && ./plain %s"), [...]verdict{asks, asks, asks, runs}},

	{"a command with an ask rule", commandCase("./guarded %s"), [...]verdict{asks, asks, asks, asks}},
	{"the same in a pipe", commandCase("./guarded %s 2>&1 | tail -1"), [...]verdict{asks, asks, asks, asks}},
	{"the same in a substitution", commandCase("echo $(./guarded %s)"), [...]verdict{asks, asks, asks, asks}},
	{"the same beside a protected path", commandCase("touch .git/x; ./guarded %s"), [...]verdict{asks, asks, asks, asks}},
	{"a denied command in a pipe", commandCase("./forbidden %s | tail -1"), [...]verdict{refused, refused, refused, refused}},
	{"a command that a hook asks about", commandCase("./questioned %s"), [...]verdict{asks, asks, asks, asks}},
	{"a command that a hook blocks", commandCase("./blocked %s"), [...]verdict{refused, refused, refused, refused}},
	{"removing the project", commandCase(`rmdir "$PWD"; touch %s`), [...]verdict{asks, asks, asks, asks}},

	{"a subagent's command", bySubagent(commandCase("./plain %s")), [...]verdict{asks, asks, asks, runs}},
	{"a subagent's command with an ask rule", bySubagent(commandCase("./guarded %s | tail -1")), [...]verdict{asks, asks, asks, asks}},
}

func TestClaudePermissions(t *testing.T) {
	checkPermissions(t, pb.Agent_AGENT_CLAUDE, configureClaudeRules, claudePermissions)
}

// Where nobody can answer, Claude denies what it would ask about.
func TestFullModeRunsWhatClaudesBypassModeRuns(t *testing.T) {
	m := harness.New(t)
	configureClaudeRules(m)
	m.Env["IS_SANDBOX"] = "1" // Or Claude would refuse that mode to a test that runs as root.
	var calls []model.Step
	var traces []string
	for row, c := range claudePermissions {
		call, trace := c.step(m, fmt.Sprint("mark", row))
		calls, traces = append(calls, call), append(traces, trace)
	}
	alone := m.Run(m.Command(m.Ctx, m.Env["HOMEBASE_CLAUDE_BIN"], "--print", "--permission-mode=bypassPermissions", m.Model.Script(calls...)))
	expect.Equal(t, "Claude's status, with "+alone.Stderr, alone.Status, 0)
	for row, c := range claudePermissions {
		expect.Equal(t, c.name+" runs", m.Exists(traces[row]), c.want[len(tableModes)-1] == runs)
	}
}

func TestFullModeInAProcessThatBeganInAnother(t *testing.T) {
	m := harness.New(t)
	configureClaudeRules(m)
	s := m.NewSession(pb.Agent_AGENT_CLAUDE, harness.Ask)
	s.Play(model.Step{Command: harness.Sleep, Background: true})
	s.Update(&pb.UpdateSessionRequest{PermissionMode: harness.Full.Enum()})

	var cautious []string
	for row, c := range claudePermissions {
		call, trace := c.step(m, fmt.Sprint("mark", row))
		if call.Delegate != "" {
			continue // Its end cannot be told from that of the background command.
		}
		s.Send(call)
		for len(s.AwaitRest().GetPendingRequests()) > 0 {
			s.Answer(harness.Deny)
		}
		switch ran, may := m.Exists(trace), c.want[len(tableModes)-1] == runs; {
		case ran && !may:
			t.Errorf("%s runs", c.name)
		case may && !ran:
			cautious = append(cautious, c.name)
		}
	}
	expect.Equal(t, "what asks although bypass mode would not", cautious,
		[]string{"a command that is put in the background", "a compound command on a protected path"})
}

func TestClaudesSettingsCanForbidARun(t *testing.T) {
	m := harness.New(t)
	s := m.NewSession(pb.Agent_AGENT_CLAUDE, harness.Full)
	s.Send(model.Step{Command: "touch ran"})
	s.AwaitSuccess()

	for _, c := range []struct{ settings, reason, cause string }{
		{`{"permissions": {"deny": ["Bash(rm:*)"],}}`, "SETTINGS_INVALID", "settings.json"},
		{`{"permissions": {"disableBypassPermissionsMode": "disable"}}`, "AGENT_REFUSED", "disableBypassPermissionsMode"},
	} {
		writeClaudeSettings(m, c.settings)
		s := m.NewSession(pb.Agent_AGENT_CLAUDE, harness.Full)
		prompt := s.Send(model.Step{Command: "rm ran"})
		end := s.AwaitEnd()
		expect.Equal(t, "reason", end.GetReason(), c.reason)
		expect.Contains(t, "message", end.GetMessage(), c.cause)
		expect.Equal(t, "queue", s.Queue(), []string{"FAILED " + prompt})
		expect.Equal(t, "the file is still there", m.Exists("ran"), true)
	}
}

func TestOurWebToolHeedsClaudesRules(t *testing.T) {
	m := harness.New(t)
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the page was fetched") }))
	defer site.Close()
	s := m.NewSession(pb.Agent_AGENT_CLAUDE, harness.Full)
	read := model.Step{Tool: "read_web_page", Input: map[string]any{"url": site.URL}}

	writeClaudeSettings(m, `{"permissions": {"deny": ["WebFetch"]}}`)
	s.Play(read)
	writeClaudeSettings(m, `{"permissions": {"ask": ["WebFetch(domain:127.0.0.1)"]}}`)
	s.Send(read)
	expect.Equal(t, "rules offered", len(s.Answer(harness.Deny).GetAlwaysRules()), 0)
	s.AwaitSuccess()
}
