package conformance_test

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"testing"

	"github.com/creack/pty"
	"github.com/google/uuid"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

// likeSudo fails as sudo does in a sandbox, which a test cannot count on having.
const likeSudo = `#!/bin/sh
grep -q 'NoNewPrivs:.0' /proc/self/status && exit
echo 'sudo: The "no new privileges" flag is set, which prevents sudo from running as root.' >&2
exit 1
`

func TestACommandThatTheSandboxStopsSaysHowToRunIt(t *testing.T) {
	m := harness.New(t)
	m.Write("sudo", likeSudo)
	s, sudo := m.NewSession(pb.Agent_AGENT_CODEX, harness.Ask), model.Step{Command: "./sudo", Escalate: true}
	steps := []model.Step{sudo, {Command: "touch ~/outside"}, {Command: "exit 3"}}
	s.Send(steps...)
	for range steps {
		s.Answer(harness.Allow)
	}
	s.AwaitSuccess()
	advice := func(i int) string { return s.Commands()[i].GetCommand().GetAdvice() }
	expect.Contains(t, "for sudo", advice(0), "sandbox", "accept-edits")
	expect.Equal(t, "for a write outside", advice(1), advice(0))
	expect.Equal(t, "for any other failure", advice(2), "")
	expect.Contains(t, "the command line", m.MustCLI("watch", "--follow=false", s.ID), "homebase mode SESSION accept-edits")

	m.MustCLI("mode", s.ID, "accept-edits")
	s.Send(sudo)
	s.Answer(harness.Allow)
	s.AwaitSuccess()
	s.AwaitRow("command ./sudo → 0")
}

func TestTheWayOutOfTheSandboxFollowsTheConfiguration(t *testing.T) {
	m := harness.New(t)
	m.ConfigureCodex("sandbox_workspace_write.network_access = true")
	m.Write("sudo", likeSudo)
	s := m.NewSession(pb.Agent_AGENT_CODEX, harness.AcceptEdits)
	s.Play(model.Step{Command: "./sudo"})
	expect.Contains(t, "advice", s.Commands()[0].GetCommand().GetAdvice(), "homebase mode SESSION full")
}

func TestCodexResumesOurThreadsByItself(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		mode   pb.PermissionMode
		config string
	}{
		"ask":               {harness.Ask, ""},
		"a network":         {harness.AcceptEdits, "sandbox_workspace_write.network_access = true"},
		"a user's profile":  {harness.AgentDefault, deniedReads},
		"a plan that hides": {harness.Plan, deniedReads},
	} {
		t.Run(name, func(t *testing.T) {
			m := harness.New(t)
			m.EnableSubagents() // Codex offers to upgrade a model that it knows.
			m.ConfigureCodex(fmt.Sprintf("projects.%q.trust_level = 'trusted'\n%s", m.Project, c.config))
			s := m.NewSession(pb.Agent_AGENT_CODEX, c.mode)
			s.Play()
			m.Restart()
			s.Play()
			threadID := s.Get().GetAgentThreadId()
			m.MustCLI("down")

			typed := m.Model.Script()
			resume := m.Command(m.Ctx, m.Env[harness.AgentVariable(pb.Agent_AGENT_CODEX)], "resume", "--no-daemon", threadID, typed)
			resume.Env = append(resume.Env, "TERM=xterm")
			terminal, err := pty.StartWithSize(resume, &pty.Winsize{Rows: 40, Cols: 120})
			expect.NoError(t, err)
			defer terminal.Close()
			exited := make(chan []byte, 1)
			go func() {
				screen, _ := io.ReadAll(terminal) // It ends with an error when the terminal does.
				exited <- screen
			}()
			expect.Eventually(t, "Codex to go on", func() bool { return len(exited) > 0 || slices.Contains(m.Model.Prompts(), typed) })
			if len(exited) > 0 {
				t.Errorf("Codex exited: %q", <-exited)
			}
			_ = resume.Process.Kill()
			_ = resume.Wait()
		})
	}
}

func TestHiddenFoldersStayHiddenFromSubagentsAndAfterARevert(t *testing.T) {
	m := harness.New(t)
	m.EnableSubagents()
	s := m.NewSession(pb.Agent_AGENT_CODEX, harness.Ask)
	peek := func(name string) model.Step {
		return model.Step{Command: fmt.Sprintf("cat %q >%s 2>/dev/null; echo tried >>%[2]s", m.Dir().Data("token"), name)}
	}
	awaitNothingRead := func(name string) {
		expect.Eventually(t, "a request", func() bool { return len(s.Get().GetPendingRequests()) > 0 })
		s.Answer(harness.Allow)
		denyAll(t, s)
		expect.Equal(t, "what was read by "+name, m.Read(name), "tried\n")
	}
	s.Send(model.Step{Delegate: m.Model.Script(peek("subagent"))})
	awaitNothingRead("subagent")

	replaced := s.Submit(m.Model.Script())
	s.AwaitSuccess()
	_, err := m.Submit(m.Ctx, &pb.SubmitRequest{AppSessionId: s.ID, OperationId: uuid.NewString(), Text: m.Model.Script(peek("replacement")), ReplaceMessageId: replaced})
	expect.NoError(t, err)
	awaitNothingRead("replacement")
}

const deniedReads = `default_permissions = "mine"
permissions.base.extends = ":workspace"
permissions.base.filesystem."~/private" = "deny"
permissions.mine.extends = "base"
permissions.mine.filesystem.":workspace_roots"."*.env" = "deny"`

func TestWhatTheUserHidesFromCodexStaysHidden(t *testing.T) {
	m := harness.New(t)
	m.ConfigureCodex(deniedReads)
	m.Write(filepath.Join(m.Home, "private"), "private\n")
	m.Write("a.env", "variables\n")
	m.Write("open", "open\n")
	for _, mode := range []pb.PermissionMode{harness.Plan, harness.Ask, harness.AcceptEdits, harness.AgentDefault} {
		s := m.NewSession(pb.Agent_AGENT_CODEX, mode)
		s.Send(model.Step{Command: fmt.Sprintf("cat ~/private a.env %q open 2>/dev/null; true", m.Dir().Data("token"))})
		if mode == harness.Ask {
			s.Answer(harness.Allow)
		}
		s.AwaitSuccess()
		expect.Equal(t, "what is read in "+mode.String(), s.Output(s.Commands()[0]), "open\n")
	}
}
