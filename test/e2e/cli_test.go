package e2e_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func agentName(agent pb.Agent) string {
	return strings.ToLower(strings.TrimPrefix(agent.String(), "AGENT_"))
}

// A terminal runs the CLI as a person would.
type terminal struct {
	t       *testing.T
	command *exec.Cmd
	keys    *os.File
	closed  chan struct{}

	mu     sync.Mutex
	screen bytes.Buffer
	seen   int
}

func openTerminal(t *testing.T, command *exec.Cmd) *terminal {
	keys, err := pty.Start(command)
	expect.NoError(t, err)
	term := &terminal{t: t, command: command, keys: keys, closed: make(chan struct{})}
	go func() {
		defer close(term.closed)
		_, _ = io.Copy(term, keys) // It ends with an error when the command does.
	}()
	t.Cleanup(func() {
		_ = keys.Close()
		if t.Failed() {
			t.Logf("the screen:\n%s", term.text())
		}
	})
	return term
}

func (term *terminal) Write(output []byte) (int, error) {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.screen.Write(output)
}

func (term *terminal) text() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.screen.String()
}

// expect waits for text after what was expected before, and then types keys.
func (term *terminal) expect(text, keys string) {
	term.t.Helper()
	expect.Eventually(term.t, text+" on the screen", func() bool { return strings.Contains(term.text()[term.seen:], text) })
	term.seen += strings.Index(term.text()[term.seen:], text) + len(text)
	if keys != "" {
		_, err := term.keys.WriteString(keys)
		expect.NoError(term.t, err)
	}
}

func (term *terminal) exitStatus() int {
	_ = term.command.Wait()
	<-term.closed
	return term.command.ProcessState.ExitCode()
}

func latestSession(t *testing.T, m *harness.Mesh) *harness.Session {
	m.Connect()
	return m.Session(harness.Dig(harness.Decode(t, m.MustCLI("sessions", "--json")), "sessions", 0, "id").(string))
}

func TestRunOnATerminal(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		release := make(chan struct{})
		prompt := m.Model.Script(
			model.Step{Command: "touch file"},
			model.Step{Question: "Which colour?", Choices: []string{"Red", "Blue"}},
			model.Step{Text: "Streamed \x1b]0;owned\x07\x1b[2Jreply.\u009b", Hold: release},
		)
		m.Write("src/main.go", "")
		command := m.Homebase(m.Ctx, "run", "--agent", agentName(agent), prompt)
		command.Dir = m.Path("src")
		term := openTerminal(t, command)

		term.expect("Started Homebase", "")
		term.expect("\x1b[36m$ touch file", "")
		term.expect("Allow?", "\n")
		term.expect("Allow?", "y\n")
		term.expect("exit 0", "")
		term.expect("own words):", "2\n")
		term.expect("Answered: Blue", "")
		term.expect("Streamed", "")
		close(release)
		term.expect("reply.", "")
		expect.Equal(t, "exit status", term.exitStatus(), 0)
		expect.Lacks(t, "the screen", term.text(), "\x1b]", "\x07", "\x1b[2J", "\u009b")
		expect.Equal(t, "ran in the folder, and at the worktree's root", []bool{m.Exists("src/file"), m.Exists("file")}, []bool{true, false})
	})
}

func TestRunGivesWayToAnotherDevice(t *testing.T) {
	m := harness.Start(t)
	term := openTerminal(t, m.Homebase(m.Ctx, "run", "--agent=codex", m.Model.Script(model.Step{Command: "touch one"}, model.Step{Command: harness.Sleep})))
	term.expect("Allow?", "")
	s := latestSession(t, m)
	s.Answer(harness.Allow)
	term.expect("Allow?", "y\n")
	m.AwaitSleeping(1)
	m.Crash("outbox")
	term.expect("", "\x03")
	expect.Equal(t, "exit status after Ctrl-C", term.exitStatus(), 130)
	m.AwaitSleeping(0)
}

func TestRunAsksAboutTrustOnce(t *testing.T) {
	m := harness.Start(t)
	run := func() *terminal { return openTerminal(t, m.Homebase(m.Ctx, "run", "--agent=claude", "Hello.")) }
	expect.Equal(t, "with no settings", run().exitStatus(), 0)

	m.Write(".mcp.json", `{"mcpServers": {}}`)
	expect.Contains(t, "with no terminal", m.CLI("run", "--agent=claude", "Hello.").Stderr, "homebase trust")
	term := run()
	term.expect(".mcp.json", "")
	term.expect("[n]o:", "n\n")
	expect.Equal(t, "asked", term.exitStatus(), 0)
	expect.Equal(t, "not asked again", run().exitStatus(), 0)
	expect.Contains(t, "projects", m.MustCLI("call", "project.list"), "TRUST_REFUSED")
}

func TestRunInAScript(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		m.Up()
		run := func(steps []model.Step, flags ...string) harness.Result {
			return m.CLI(append([]string{"run", "--agent", agentName(agent), m.Model.Script(steps...)}, flags...)...)
		}
		work := []model.Step{{Preface: "Let me see.", Command: "touch file"}, {Reasoning: "Hmm.", Text: "The answer."}}

		denied := run(work)
		expect.Equal(t, "denied", []any{denied.Status, m.Exists("file")}, []any{3, false})
		allowed := run(work, "--permission-mode=full")
		expect.Equal(t, "allowed", []any{allowed.Status, allowed.Stdout}, []any{0, "The answer.\n"})
		expect.Contains(t, "progress", allowed.Stderr, "Let me see.", "$ touch file")
		expect.Lacks(t, "progress", allowed.Stderr, "\x1b", "The answer.")

		s := latestSession(t, m)
		resumed := run([]model.Step{{Text: "Again."}}, "--session", s.ID[:6], "--json")
		result := harness.Decode(t, resumed.Stdout)
		expect.Equal(t, "JSON", []any{result["sessionId"], result["answer"], harness.Dig(result, "runEnd", "outcome"), resumed.Stderr}, []any{s.ID, "Again.", "RUN_OUTCOME_SUCCEEDED", ""})
		expect.Equal(t, "the mode is kept", s.Get().GetPermissionMode(), harness.Full)

		limited := run([]model.Step{{LimitResetsAt: time.Now().Add(time.Hour)}})
		expect.Equal(t, "usage limit", []any{limited.Status, limited.Stdout}, []any{4, ""})
		expect.Contains(t, "its message", limited.Stderr, "The limit resets on")
		expect.Equal(t, "model error", run([]model.Step{{Status: 500}}).Status, 1)

		expect.Equal(t, "timeout", run([]model.Step{{Command: harness.Sleep}}, "--permission-mode=full", "--timeout=3s").Status, 124)
		expect.Equal(t, "its run", latestSession(t, m).AwaitEnd().GetReason(), "STOPPED")
		m.AwaitSleeping(0)
	})
}

func TestRunReadsStandardInput(t *testing.T) {
	m := harness.Start(t)
	for _, c := range []struct {
		args        []string
		input, want string
	}{
		{nil, "Two\nlines.\n", "Two\nlines."},
		{[]string{"Review", "this:", "-"}, "\xef\xbb\xbfmarked\r\n", "Review this:\n\nmarked"},
		{[]string{"-"}, "\xff\xfeh\x00\xe9\x00", "hé"},
		{[]string{"Only this."}, "not this", "Only this."},
	} {
		command := m.Homebase(m.Ctx, append([]string{"run", "--agent=codex"}, c.args...)...)
		command.Stdin = strings.NewReader(c.input)
		expect.Equal(t, "status", m.Run(command).Status, 0)
		expect.Equal(t, "prompt", latestSession(t, m).Rows()[0].GetUserMessage().GetText(), c.want)
	}
}

func TestDrivingASessionFromOtherCommands(t *testing.T) {
	m := harness.Start(t)
	first := m.Model.Script(model.Step{Command: "touch one"}, model.Step{Command: "touch two"})
	s := m.Session(strings.TrimSpace(m.MustCLI("run", "--agent=claude", "--detach", first)))
	id := s.ID[:8]
	s.AwaitRequest()
	expect.Contains(t, "sessions", m.MustCLI("sessions"), id, "claude", "waiting", first)
	expect.Contains(t, "completion", m.MustCLI("__complete", "watch", id[:2]), id)

	kept, dropped, edited := m.MustCLI("send", id, "Draft."), m.MustCLI("send", id, "Never mind."), m.Model.Script()
	m.MustCLI("queue", "edit", id, kept[:8], edited)
	m.MustCLI("queue", "cancel", id, dropped[:8])
	expect.Contains(t, "queue", m.MustCLI("queue", id), kept[:8], edited)

	m.MustCLI("approve", id)
	s.AwaitRow("command(OPEN) touch two")
	s.AwaitRequest()
	m.MustCLI("stop", id)
	held := m.CLI("run", "--session", id, "Behind.")
	expect.Equal(t, "running into a held queue", held.Status, 1)
	expect.Contains(t, "its advice", held.Stderr, "queue resume "+id)

	m.MustCLI("queue", "resume", id)
	s.AwaitSuccess()
	expect.Equal(t, "files", []bool{m.Exists("one"), m.Exists("two")}, []bool{true, false})
	watched := m.MustCLI("watch", id, "--follow=false")
	expect.Contains(t, "watch", watched, "> "+first, "$ touch one", "Expired.", "The run was stopped.", "> "+edited, "> Behind.")
	expect.Lacks(t, "watch", watched, "Draft.", "Never mind.")
}

func TestRunCanWaitForAnotherDevice(t *testing.T) {
	m := harness.Start(t)
	s := m.NewSession(codex, harness.Ask)
	waiting := m.Homebase(m.Ctx, "run", "--session", s.ID, "--wait-for-approval", m.Model.Script(model.Step{Command: "touch file"}))
	expect.NoError(t, waiting.Start())
	s.AwaitRow("request(OPEN)")

	watcher := openTerminal(t, m.Homebase(m.Ctx, "watch", s.ID))
	watcher.expect("Allow?", "y\n")
	expect.NoError(t, waiting.Wait())
	watcher.expect("Done.", "\x03")
	expect.Equal(t, "watch after Ctrl-C", watcher.exitStatus(), 0)
}

func TestRunsThatRaceShareOneMesh(t *testing.T) {
	m := harness.New(t)
	results := make([]harness.Result, 3)
	var running sync.WaitGroup
	for i := range results {
		running.Go(func() { results[i] = m.CLI("run", "--agent=codex", "Hello.") })
	}
	running.Wait()
	for _, result := range results {
		expect.Equal(t, fmt.Sprint(result), result.Stdout, "Done.\n")
	}
}

func TestMistakesGetClearErrors(t *testing.T) {
	m := harness.New(t)
	m.Env["HOMEBASE_CLAUDE_BIN"] = filepath.Join(m.Root, "absent")
	expect.Contains(t, "before up", m.CLI("sessions").Stderr, "not running", "homebase up")
	m.Up()
	for args, want := range map[string]struct {
		status int
		text   string
	}{
		"run hi":                          {2, "Choose an agent with --agent"},
		"run --agent=gemini hi":           {2, "claude, codex"},
		"run --agent=codex":               {7, "needs text"},
		"run --agent=claude hi":           {1, "Claude Code was not found"},
		"run --agent=codex --effort=A hi": {2, "reasoningEffort"},
		"frobnicate":                      {2, "unknown command"},
		"watch zzz":                       {5, `starts with "zzz"`},
		"call session.get {":              {2, "do not decode"},
		"trust nowhere":                   {5, "no readable folder"},
		"doctor":                          {0, "✗ claude: Claude Code was not found"},
	} {
		result := m.CLI(strings.Fields(args)...)
		expect.Equal(t, args, result.Status, want.status)
		expect.Contains(t, args, result.Stdout+result.Stderr, want.text)
	}
}

func TestRunFollowsDelegatedWork(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		m.EnableSubagents()
		s, release := m.NewSession(agent, harness.Ask), make(chan struct{})
		prompt := m.Model.Script(
			model.Step{Delegate: m.Model.Script(model.Step{Command: "touch file", Hold: release})},
			model.Step{Text: "I have asked a subagent."},
			model.Step{Text: "It has reported."},
		)
		done := make(chan harness.Result)
		go func() { done <- m.CLI("run", "--session", s.ID, prompt) }()
		s.AwaitRow("end")
		close(release)

		// Only Claude turns to a subagent's report by itself.
		answer := map[pb.Agent]string{codex: "I have asked a subagent.\n", claude: "It has reported.\n"}[agent]
		result := <-done
		expect.Equal(t, "result", []any{result.Status, result.Stdout}, []any{3, answer})
		expect.Equal(t, "state", s.Get().GetState(), pb.SessionState_SESSION_STATE_IDLE)
	})
}

func TestTypingAheadAllowsNothing(t *testing.T) {
	m, release := harness.Start(t), make(chan struct{})
	term := openTerminal(t, m.Homebase(m.Ctx, "run", "--agent=claude", m.Model.Script(model.Step{Command: "touch file", Hold: release})))
	term.expect("", "y\ny\n")
	term.expect("y\r\ny", "")
	close(release)
	term.expect("Allow?", "n\n")
	expect.Equal(t, "status and file", []any{term.exitStatus(), m.Exists("file")}, []any{3, false})
}

func TestRunInAShellPipeline(t *testing.T) {
	m := harness.New(t)
	shell := func(script string, args ...string) harness.Result {
		return m.Run(m.Command(m.Ctx, "sh", append([]string{"-c", script, "sh"}, args...)...))
	}
	locked := shell(`flock lock homebase up --detach --listen=127.0.0.1:0 && flock --nonblock lock true`)
	expect.Equal(t, "a lock that the caller held", locked.Status, 0)
	expect.Equal(t, "a full standard output", shell(`homebase run --agent=codex Hello. >/dev/full`).Status, 1)

	shell(`homebase run --agent=codex "$1" 2>&1 | true`, m.Model.Script(model.Step{Command: "touch one"}, model.Step{Command: "touch two"}))
	s := latestSession(t, m)
	s.AwaitEnd()

	expect.Equal(t, "a timeout before delivery", m.CLI("run", "--session", s.ID, "--timeout=1ms", m.Model.Script(model.Step{Command: "true", Hold: make(chan struct{})})).Status, 124)
	expect.Equal(t, "the next run", m.CLI("run", "--session", s.ID, m.Model.Script()).Status, 0)
	expect.Equal(t, "a plan", m.CLI("run", "--session", s.ID, "--permission-mode=plan", m.Model.Script(model.Step{Plan: "1. Rest."})).Stdout, "1. Rest.\n")

	expect.Equal(t, "an empty prompt", m.CLI("run", "--agent=codex", " ").Status, 7)
	expect.Equal(t, "which left no session", latestSession(t, m).ID, s.ID)
}
