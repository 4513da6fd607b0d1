package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
	"github.com/homebase/homebase/test/rig"
)

// runSandboxed has Codex run a script in its sandbox, and returns what that printed.
func runSandboxed(m *harness.Mesh, s *harness.Session, script string) string {
	m.Write("script", "#!/bin/sh\nexec >printed 2>&1\n"+script+"\nexit 0\n")
	s.Send(model.Step{Command: "./script"})
	if s.Get().GetPermissionMode() == harness.Ask {
		s.Answer(harness.Allow)
	}
	s.AwaitSuccess()
	return m.Read("printed")
}

func TestConnectingIsNotEnoughForASandboxedCommand(t *testing.T) {
	t.Parallel()
	for system, requireToken := range map[string]string{"Linux": "", "macOS": "1"} {
		t.Run(system, func(t *testing.T) {
			m := harness.New(t)
			m.Env[rpc.RequireTokenVariable] = requireToken
			s := m.NewSession(codex, harness.Ask)
			program, err := rig.Tool("bin/grpcurl")
			expect.NoError(t, err)

			// A second name lets it connect, as macOS does by the first.
			var script strings.Builder
			methods := map[string][]string{
				"supervisor":  {"MeshService/GetStatus"},
				"outbox":      {"SessionService/ListSessions", "SessionService/WatchSessions"},
				"agentbridge": {"BridgeService/Answer"},
				"artifacts":   {"AttachmentService/BeginAttachment"},
				"files":       {"ProjectService/ListProjects"},
				"preview":     {"PreviewService/GetSandboxPort"},
				"gateway":     {"LinkService/ListDevices"},
			}
			calls := 0
			for process, names := range methods {
				socket := m.Path(process + ".sock")
				expect.NoError(t, os.Link(m.Dir().Socket(process), socket))
				for _, name := range names {
					fmt.Fprintf(&script, "%q -max-time 30 -plaintext -H \"authorization: Bearer $(cat %q)\" unix://%s homebase.v1.%s\n", program, m.Dir().Data("token"), socket, name)
					calls++
				}
			}
			printed := runSandboxed(m, s, script.String())
			if refused := strings.Count(printed, "Code: Unauthenticated"); refused != calls {
				t.Fatalf("%d of %d calls were refused:\n%s", refused, calls, printed)
			}

			list := func(flags ...string) bool {
				flags = append(flags, "-plaintext", "unix://"+m.Path("outbox.sock"), "homebase.v1.SessionService/ListSessions")
				return strings.Contains(m.Run(m.Command(m.Ctx, program, flags...)).Stdout, s.ID)
			}
			token := strings.TrimSpace(m.MustCLI("token"))
			expect.Equal(t, "the user gets in with the token", list("-H", "authorization: Bearer "+token), true)
			expect.Equal(t, "with another", list("-H", "authorization: Bearer wrong"), requireToken == "")
			expect.Equal(t, "with none", list(), requireToken == "")
		})
	}
}

func TestOurOwnCallersSendTheToken(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		m.Env[rpc.RequireTokenVariable] = "1"
		s := m.NewSession(agent, harness.Full)
		s.Play(model.Step{Command: "echo stored"})
		expect.Contains(t, "output", m.MustCLI("output", s.ID), "stored")
		_, body := m.Gateway().Request("GET", "/v1/sessions", "")
		expect.Contains(t, "through the gateway", body, s.ID)

		expect.NoError(t, os.Remove(m.Dir().Data("token")))
		m.Crash("outbox")
		s.Play()
		expect.Equal(t, "remarks on the status", m.CLI("status").Stderr, "")
	})
}

func TestOurCommandSaysThatItIsSandboxed(t *testing.T) {
	m := harness.New(t)
	commands := []string{"status", "sessions", "token", "up --detach", "run --agent codex hello"}
	for _, mode := range []pb.PermissionMode{harness.Ask, harness.AcceptEdits} {
		printed := runSandboxed(m, m.NewSession(codex, mode), "homebase "+strings.Join(commands, "\nhomebase "))
		if strings.Count(printed, "runs in an agent's sandbox") != len(commands) {
			t.Errorf("in %v it printed:\n%s", mode, printed)
		}
	}
}

func TestOtherProfilesAreHiddenFromTheSandbox(t *testing.T) {
	m := harness.Start(t)
	inside := func(agent, name string) string { return filepath.Join(m.Dir().Profiles(), agent, name) }
	outside := filepath.Join(m.Home, "elsewhere")
	m.Write(filepath.Join(outside, "note"), "")
	m.MustCLI("profile", "add", "--agent", "codex", "work")
	m.MustCLI("profile", "add", "--agent", "claude", "work")
	_, err := m.AddProfile(m.Ctx, &pb.AddProfileRequest{Agent: claude, Name: "far", Directory: outside})
	expect.NoError(t, err)
	m.Write(filepath.Join(inside("codex", "work"), "config.toml"), m.Read(m.CodexConfig()))

	var script strings.Builder
	for name, path := range map[string]string{
		"codex-default":  filepath.Join(m.Home, ".codex", "note"),
		"codex-work":     filepath.Join(inside("codex", "work"), "note"),
		"codex-removed":  filepath.Join(inside("codex", "removed"), "note"),
		"claude-default": filepath.Join(m.Home, ".claude", "note"),
		"claude-state":   filepath.Join(m.Home, ".claude.json"),
		"claude-work":    filepath.Join(inside("claude", "work"), "note"),
		"claude-far":     filepath.Join(outside, "note"),
	} {
		m.Write(path, name+"\n")
		fmt.Fprintf(&script, "cat %q 2>/dev/null\n", path)
	}
	for profile, own := range map[string]string{"": "codex-default\n", "work": "codex-work\n"} {
		created, err := m.CreateSession(m.Ctx, &pb.CreateSessionRequest{ProjectDirectory: m.Project, Agent: codex, Profile: profile})
		expect.NoError(t, err)
		expect.Equal(t, "what the profile "+profile+" can read", runSandboxed(m, m.Session(created.GetSession().GetId()), script.String()), own)
	}
}

func TestWhatASessionNeedsOfAnotherProfileStaysInSight(t *testing.T) {
	m := harness.New(t)
	other := filepath.Join(m.Home, ".claude")
	m.Write(filepath.Join(other, ".credentials.json"), "credentials\n")
	m.Write(filepath.Join(other, "skills", "tidy", "notes"), "skill\n")
	skills := filepath.Join(m.Home, ".codex", "skills")
	expect.NoError(t, os.MkdirAll(skills, 0o700))
	expect.NoError(t, os.Symlink(filepath.Join(other, "skills", "tidy"), filepath.Join(skills, "tidy")))
	printed := runSandboxed(m, m.NewSession(codex, harness.Ask), "cat ~/.claude/.credentials.json ~/.codex/skills/tidy/notes 2>/dev/null")
	expect.Equal(t, "what it can read", printed, "skill\n")
}

func TestSandboxedCommandCannotWriteToADataFolderAmongTemporaryFiles(t *testing.T) {
	m := harness.New(t)
	m.Env["HOMEBASE_HOME"] = filepath.Join(m.Env["TMPDIR"], "homebase")
	runSandboxed(m, m.NewSession(codex, harness.AcceptEdits), `touch "$TMPDIR/ran" "$HOMEBASE_HOME/data/planted"`)
	expect.Equal(t, "files", []bool{m.Exists(filepath.Join(m.Env["TMPDIR"], "ran")), m.Exists(m.Dir().Data("planted"))}, []bool{true, false})
}
