package e2e_test

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
	"github.com/homebase/homebase/test/rig"
)

// startWaiting starts a command, and returns once it has said that it waits for a session.
func startWaiting(t *testing.T, m *harness.Mesh, s *harness.Session, args ...string) (command *exec.Cmd, said string) {
	t.Helper()
	command = m.Homebase(m.Ctx, args...)
	stderr, err := command.StderrPipe()
	expect.NoError(t, err)
	expect.NoError(t, command.Start())
	for lines := bufio.NewReader(stderr); !strings.Contains(said, s.ID[:8]); {
		line, err := lines.ReadString('\n')
		if said += line; err != nil {
			t.Fatalf("homebase %q did not wait: %s", args, said)
		}
	}
	go func() { _, _ = io.Copy(io.Discard, stderr) }()
	return command, said
}

// holdTurn begins a turn that goes on until it is released.
func holdTurn(s *harness.Session) (release func()) {
	hold := make(chan struct{})
	s.Send(model.Step{Text: "Held here", Hold: hold})
	s.AwaitRow("agent(OPEN) Held")
	return func() { close(hold) }
}

// anotherBuild copies the binary to a path, with a build id that differs in one letter.
func anotherBuild(t *testing.T, m *harness.Mesh, path string) string {
	id, err := exec.CommandContext(m.Ctx, "go", "tool", "buildid", m.Binary).Output()
	expect.NoError(t, err)
	m.Write(path, strings.Replace(m.Read(m.Binary), string(id[:20]), "."+string(id[1:20]), 1))
	return path
}

func TestRestartAfterAnUpgrade(t *testing.T) {
	m := harness.New(t)
	s, other := m.NewSession(codex, harness.Full), m.NewSession(codex, harness.Full)
	before := m.Status()
	expect.Equal(t, "before the upgrade", m.CLI("sessions").Stderr, "")
	expect.Equal(t, "--version", m.MustCLI("--version"), "homebase version "+before.GetVersion()+"\n")

	other.Play(model.Step{Command: m.Binary + " restart --now 2>refusal"})
	expect.Contains(t, "inside a turn", m.Read("refusal"), "An agent cannot restart")

	m.Binary = anotherBuild(t, m, filepath.Join(m.Root, "upgrade", "homebase"))
	const notice = "The mesh is running an older or different build."
	expect.Equal(t, "notices", strings.Count(m.CLI("sessions").Stderr, notice), 1)
	expect.Contains(t, "status", m.MustCLI("status"), notice, "restart`")

	release := holdTurn(s)
	queued := s.Send()
	calledOff, _ := startWaiting(t, m, s, "restart")
	other.Send()
	expect.NoError(t, calledOff.Process.Kill())
	_ = calledOff.Wait()
	other.AwaitSuccess() // The pause has ended with the command.

	s.Update(&pb.UpdateSessionRequest{Archived: new(true)})
	restart, said := startWaiting(t, m, s, "restart")
	expect.Contains(t, "restart", said, "Waiting for", "a turn")
	late := other.Send()
	release()
	expect.NoError(t, restart.Wait())

	after := m.Status()
	expect.Equal(t, "address", after.GetUrl(), before.GetUrl())
	expect.Equal(t, "after the restart", m.CLI("sessions").Stderr, "")
	for session, prompt := range map[*harness.Session]string{s: queued, other: late} {
		session.AwaitSuccess()
		outline := strings.Join(session.Outline(), "\n")
		expect.Equal(t, "deliveries", strings.Count(outline, prompt), 1)
		expect.Lacks(t, "timeline", outline, "failed", "interrupted")
	}
	_, sinceStart, _ := strings.Cut(m.Read(m.Dir().Log()), "mesh is stopping")
	expect.Equal(t, "runs that the new mesh began", strings.Count(sinceStart, `"method":"StartRun"`), 2)

	s.Send(model.Step{Command: harness.Sleep})
	m.AwaitSleeping(1)
	m.MustCLI("restart", "--now")
	m.AwaitSleeping(0)
	expect.Equal(t, "the run that was cut short", s.AwaitEnd().GetOutcome() == pb.RunOutcome_RUN_OUTCOME_SUCCEEDED, false)
}

func TestService(t *testing.T) {
	m := harness.New(t)
	const odd = `100%h "it's" $HOME \ ü`
	m.Env["HOMEBASE_HOME"] = filepath.Join(m.Root, odd)
	m.Binary = anotherBuild(t, m, filepath.Join(m.Root, "bin "+odd, "homebase"))
	expect.NoError(t, m.AddSystemd(m.Ctx))
	inHome := func(name string) string { return filepath.Join(m.Home, name) }
	m.Write(inHome(".bashrc"), "echo Hello\nPATH=$PATH:/from/bashrc\nexport OPENAI_API_KEY=secret-key\n")
	m.Env["CODEX_ONLY_HERE"] = "1"
	s := m.NewSession(codex, harness.Full)
	address := m.Status().GetUrl()

	m.Write(inHome(".systemd/no-bus"), "")
	expect.Contains(t, "with no systemd", m.CLI("service", "install").Stderr, "failed to connect to bus", "up --detach")
	expect.Contains(t, "what that left", m.CLI("service", "status").Stdout, "No service is installed")
	expect.NoError(t, os.Rename(inHome(".systemd/no-bus"), inHome(".systemd/no-linger")))

	release := holdTurn(s)
	install, said := startWaiting(t, m, s, "service", "install")
	expect.Contains(t, "install", said, "give the service: CODEX_ONLY_HERE.")
	release()
	expect.NoError(t, install.Wait())
	s.AwaitSuccess()
	expect.Contains(t, "status", m.MustCLI("service", "status"), "✓ The service runs Homebase at "+address, "sudo loginctl enable-linger")
	unit := dig(decode(t, m.MustCLI("service", "status", "--json")), "service", "file").(string)
	expect.Lacks(t, "the unit", m.Read(unit), "secret-key")
	s.Play(model.Step{Command: `echo "$PATH" >path`})
	expect.Contains(t, "the agent's PATH", m.Read("path"), ":/from/bashrc")

	managedAnew := func(what string, act func()) {
		t.Helper()
		before := m.Status().GetPid()
		act()
		expect.Eventually(t, "a mesh after "+what, func() bool {
			status, err := m.GetStatus(m.Ctx, new(pb.GetStatusRequest))
			return err == nil && status.GetPid() != before && status.GetManaged() && status.GetUrl() == address
		})
	}
	managedAnew("a crash", func() { expect.NoError(t, syscall.Kill(int(m.Status().GetPid()), syscall.SIGKILL)) })
	m.Write(inHome(".bashrc"), "exit\n")
	managedAnew("restart", func() { m.MustCLI("restart") })
	expect.Contains(t, "a broken .bashrc", m.MustCLI("status"), "the interactive start-up files of /bin/bash ended the shell")

	m.MustCLI("down")
	m.AwaitNoProcesses()
	expect.Equal(t, "status when stopped", m.CLI("service", "status").Status, 8)
	taken := strings.TrimPrefix(m.Model.URL, "http://")
	expect.Contains(t, "a start that fails", m.CLI("up", "--detach", "--listen", taken).Stderr, "The service did not start", taken+" is already in use")
	doctor := m.CLI("doctor")
	expect.Equal(t, "doctor's status", doctor.Status, 8)
	expect.Contains(t, "doctor", doctor.Stdout, "✗ It could not start", taken, "✓ codex ", "✓ claude ", "tested with: ", "has stopped")

	expect.NoError(t, os.Remove(inHome(".systemd/no-linger")))
	expect.Contains(t, "a second install", m.MustCLI("service", "install", "--listen=127.0.0.1:0"), "✓ It starts at boot, and survives a logout")
	m.MustCLI("service", "uninstall")
	m.AwaitNoProcesses()
	expect.Equal(t, "the unit is left", m.Exists(unit), false)
}

// The agents of a test are the Makefile's pins.
func TestDoctorNamesTheTestedAgents(t *testing.T) {
	m := harness.Start(t)
	report := decode(t, m.MustCLI("doctor", "--json"))
	expect.Equal(t, "agents", len(report["agents"].([]any)), 2)
	for _, agent := range report["agents"].([]any) {
		expect.Equal(t, "the tested version", dig(agent, "testedVersion"), dig(agent, "version"))
		expect.Contains(t, "README.md", m.Read(filepath.Join(rig.Repository(), "README.md")), dig(agent, "version").(string))
	}
}
