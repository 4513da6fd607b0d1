package e2e_test

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/kballard/go-shellquote"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
	"github.com/homebase/homebase/test/rig"
)

const waitsForLock = "Waiting for another command"

// startWaiting starts a command as a terminal's job. await returns all that it has said, once
// that has some words.
func startWaiting(t *testing.T, m *harness.Mesh, args ...string) (command *exec.Cmd, await func(words string) string) {
	t.Helper()
	command = m.Homebase(m.Ctx, args...)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stderr, err := command.StderrPipe()
	expect.NoError(t, err)
	expect.NoError(t, command.Start())
	said, lines := "", bufio.NewReader(stderr)
	return command, func(words string) string {
		t.Helper()
		for !strings.Contains(said, words) {
			line, err := lines.ReadString('\n')
			said += line
			if err != nil {
				t.Fatalf("homebase %q did not say %q: %s", args, words, said)
			}
		}
		return said
	}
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

	t.Log("A turn begins between the wait and the stop, which this lock holds open.")
	lock, err := os.Create(m.Dir().Run("lifecycle.lock"))
	expect.NoError(t, err)
	expect.NoError(t, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
	restart, await := startWaiting(t, m, "restart")
	await(waitsForLock)
	release := holdTurn(s)
	queued := s.Send()
	s.Update(&pb.UpdateSessionRequest{Archived: new(true)})
	expect.NoError(t, lock.Close())
	expect.Contains(t, "restart", await(s.ID[:8]), "Waiting for the work", "a turn")
	m.MustCLI("run", "--session", other.ID, "Nothing is paused meanwhile.")

	t.Log("A message and a command arrive during the stop, which a frozen service holds open.")
	bridge := int(m.Service("agentbridge").GetPid())
	expect.NoError(t, restart.Process.Signal(syscall.SIGSTOP))
	release()
	s.AwaitSuccess()
	expect.NoError(t, syscall.Kill(bridge, syscall.SIGSTOP))
	expect.NoError(t, restart.Process.Signal(syscall.SIGCONT))
	expect.Eventually(t, "the stop", func() bool { return !m.Running(m.Ctx) })
	late := other.Send()
	open, await := startWaiting(t, m, "open", "--no-open")
	await(waitsForLock)
	expect.Equal(t, "a run has begun", other.Get().GetActiveRun() != nil, false)
	expect.NoError(t, syscall.Kill(bridge, syscall.SIGCONT))
	expect.NoError(t, restart.Wait())
	expect.NoError(t, open.Wait())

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
	expect.Equal(t, "runs that the new mesh began", strings.Count(sinceStart, `"method":"StartRun"`), 1)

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
	for _, name := range []string{"AWS_PROFILE", "CODEX_ONLY_HERE", "GOOGLE_CLOUD_PROJECT", "SSH_AUTH_SOCK"} {
		m.Env[name] = "unused"
	}
	s := m.NewSession(codex, harness.Full)
	address := m.Status().GetUrl()
	listen, taken := strings.TrimPrefix(address, "http://"), strings.TrimPrefix(m.Model.URL, "http://")

	m.Write(inHome(".systemd/no-bus"), "")
	expect.Contains(t, "with no systemd", m.CLI("service", "install").Stderr, "failed to connect to bus", "up --detach")
	expect.Contains(t, "what that left", m.CLI("service", "status").Stdout, "No service is installed")
	expect.NoError(t, os.Rename(inHome(".systemd/no-bus"), inHome(".systemd/no-linger")))

	release := holdTurn(s)
	install, await := startWaiting(t, m, "service", "install")
	expect.Contains(t, "install", await(s.ID[:8]), "give the service: AWS_PROFILE, CODEX_ONLY_HERE, GOOGLE_CLOUD_PROJECT", "SSH_AUTH_SOCK.", "install --listen "+listen)
	release()
	expect.NoError(t, install.Wait())
	s.AwaitSuccess()
	expect.Contains(t, "status", m.MustCLI("service", "status"), "✓ The service runs Homebase at "+address, "sudo loginctl enable-linger")
	unit := harness.Dig(harness.Decode(t, m.MustCLI("service", "status", "--json")), "service", "file").(string)
	expect.Lacks(t, "the unit", m.Read(unit), "secret-key", listen)
	s.Play(model.Step{Command: `echo "$PATH" >path`})
	expect.Contains(t, "the agent's PATH", m.Read("path"), ":/from/bashrc")

	m.MustCLI("service", "install", "--listen", listen)
	definition, pid := m.Read(unit), m.Status().GetPid()
	refused := func(why string, args ...string) {
		t.Helper()
		expect.Contains(t, "a refusal", m.CLI(args...).Stderr, why)
		expect.Equal(t, "the mesh and the unit after "+why, []any{m.Status().GetPid(), m.Read(unit)}, []any{pid, definition})
	}
	refused(taken+" is already in use", "service", "install", "--listen", taken)
	m.Write(inHome(".systemd/no-bus"), "")
	refused("failed to connect to bus", "restart")
	expect.NoError(t, os.Remove(inHome(".systemd/no-bus")))
	program := m.Binary
	m.Binary += ".moved"
	expect.NoError(t, os.Rename(program, m.Binary))
	refused("is gone", "restart")
	expect.NoError(t, os.Rename(m.Binary, program))
	m.Binary = program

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
	m.Write(inHome(".bashrc"), shellquote.Join(m.Binary)+" up --detach 2>~/refusal\nexit\n")
	managedAnew("a restart that Ctrl-C came too late for", func() {
		m.Write(inHome(".profile"), m.Read(inHome(".profile"))+harness.Gate("~/gate")+"\n")
		m.Write(inHome(".systemd/slow"), "")
		restart, _ := startWaiting(t, m, "restart")
		expect.Eventually(t, "a question to systemd", func() bool { return m.Exists(inHome(".systemd/asked")) })
		expect.NoError(t, syscall.Kill(-restart.Process.Pid, syscall.SIGINT))
		expect.NoError(t, os.Remove(inHome(".systemd/asked")))
		m.Open(inHome("gate"))
		_ = restart.Wait()
	})
	expect.Contains(t, "a start from .bashrc", m.Read(inHome("refusal")), "The service is starting")
	m.Write(inHome(".bashrc"), "exit\n")
	expect.Contains(t, "a broken .bashrc", m.MustCLI("status"), "the interactive start-up files of /bin/bash ended the shell")

	m.MustCLI("down")
	m.AwaitNoProcesses()
	expect.Equal(t, "status when stopped", m.CLI("service", "status").Status, 8)
	expect.Contains(t, "a start that fails", m.CLI("up", "--detach", "--listen", taken).Stderr, "The service did not start", taken+" is already in use")
	doctor := m.CLI("doctor")
	expect.Equal(t, "doctor's status", doctor.Status, 8)
	expect.Contains(t, "doctor", doctor.Stdout, "✗ It could not start", taken, "✓ codex ", "✓ claude ", "tested with: ", "has stopped")

	expect.NoError(t, os.Remove(inHome(".systemd/no-linger")))
	expect.Contains(t, "an install while it is down", m.MustCLI("service", "install"), "runs Homebase at "+address, "✓ It starts at boot, and survives a logout")
	m.MustCLI("service", "uninstall")
	m.AwaitNoProcesses()
	expect.Equal(t, "the unit is left", m.Exists(unit), false)
}

func TestUpSaysThatTheServiceRunsAnotherBuild(t *testing.T) {
	m := harness.New(t)
	expect.NoError(t, m.AddSystemd(m.Ctx))
	m.MustCLI("service", "install", "--listen", "127.0.0.1:0")
	m.MustCLI("down")

	m.Binary = anotherBuild(t, m, filepath.Join(m.Root, "upgrade", "homebase"))
	expect.Contains(t, "up", m.CLI("up", "--detach", "--no-open").Stderr, "The mesh is running an older or different build.")
	m.MustCLI("service", "uninstall")
}

// The agents of a test are the Makefile's pins.
func TestDoctorNamesTheTestedAgents(t *testing.T) {
	m := harness.Start(t)
	report := harness.Decode(t, m.MustCLI("doctor", "--json"))
	expect.Equal(t, "agents", len(report["agents"].([]any)), 2)
	for _, agent := range report["agents"].([]any) {
		expect.Equal(t, "the tested version", harness.Dig(agent, "testedVersion"), harness.Dig(agent, "version"))
		expect.Contains(t, "README.md", m.Read(filepath.Join(rig.Repository(), "README.md")), harness.Dig(agent, "version").(string))
	}
}
