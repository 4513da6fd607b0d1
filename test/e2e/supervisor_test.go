package e2e_test

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestForegroundUpStopsOnCtrlC(t *testing.T) {
	m := harness.New(t)
	up := m.Homebase(m.Ctx, "up", "--no-open", "--listen=127.0.0.1:0")
	up.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdout, err := up.StdoutPipe()
	expect.NoError(t, err)
	expect.NoError(t, up.Start())
	welcome, err := bufio.NewReader(stdout).ReadString('"')
	expect.NoError(t, err)
	expect.Contains(t, "welcome", welcome, "running at http://127.0.0.1:", "homebase run --agent codex")

	status := harness.Decode(t, m.MustCLI("status", "--json"))
	pids := map[any]bool{}
	for _, service := range status["services"].([]any) {
		pids[harness.Dig(service, "pid")] = true
		expect.Equal(t, "health and restarts", []any{harness.Dig(service, "healthy"), harness.Dig(service, "restarts")}, []any{true, 0.0})
	}
	expect.Equal(t, "processes", len(pids), 6)

	second := m.CLI("up", "--listen=127.0.0.1:0")
	expect.Equal(t, "a second up", second.Status, 6)
	expect.Contains(t, "its error", second.Stderr, "already running", strconv.Itoa(up.Process.Pid))

	s := m.NewSession(claude, harness.Full)
	s.Send(model.Step{Command: harness.Sleep})
	m.AwaitSleeping(1)
	expect.NoError(t, syscall.Kill(-up.Process.Pid, syscall.SIGINT))
	expect.NoError(t, up.Wait())
	expect.Equal(t, "processes left", m.Processes(), nil)
	expect.Equal(t, "status afterwards", m.CLI("status").Status, 8)
}

func TestRefusesATakenOrForeignAddress(t *testing.T) {
	m := harness.New(t)
	taken, err := new(net.ListenConfig).Listen(m.Ctx, "tcp", "127.0.0.1:0")
	expect.NoError(t, err)
	defer taken.Close()

	refused := m.CLI("up", "--detach", "--listen", taken.Addr().String())
	expect.Equal(t, "status", refused.Status, 6)
	expect.Contains(t, "error", refused.Stderr, taken.Addr().String(), "already in use")
	for _, address := range []string{"0.0.0.0:0", ":0", "nonsense"} {
		expect.Contains(t, address, m.CLI("up", "--listen", address).Stderr, "only on a loopback address")
	}
	m.Up()
}

func TestAwkwardDataFolder(t *testing.T) {
	m := harness.New(t)
	m.Env["HOMEBASE_HOME"] = filepath.Join(m.Root, strings.Repeat("long ü?#%", 20))
	m.NewSession(codex, harness.Ask).Play()
	sockets := filepath.Dir(m.Service("outbox").GetSocket())
	info, err := os.Stat(sockets)
	expect.NoError(t, err)
	expect.Equal(t, "mode", info.Mode().Perm(), 0o700)

	link := filepath.Join(m.Root, "short")
	expect.NoError(t, os.Symlink(m.Env["HOMEBASE_HOME"], link))
	m.Env["HOMEBASE_HOME"] = link
	expect.Contains(t, "through a link", m.MustCLI("status"), sockets)
	m.MustCLI("down")
	expect.NoError(t, os.RemoveAll(sockets))
}

func TestStartsOverStaleSockets(t *testing.T) {
	m := harness.Start(t)
	for _, process := range m.Processes() {
		_ = syscall.Kill(process.PID, syscall.SIGSTOP)
	}
	for _, process := range m.Processes() {
		_ = syscall.Kill(process.PID, syscall.SIGKILL)
	}
	m.AwaitNoProcesses()
	expect.Equal(t, "a stale socket", m.Exists(m.Dir().Socket("outbox")), true)
	m.Up()
	m.MustCLI("status")
}

func TestRestartsWithTheRunningBuild(t *testing.T) {
	m := harness.New(t)
	built, installed := m.Binary, filepath.Join(m.Root, "homebase")
	expect.Equal(t, "cp", m.Run(m.Command(m.Ctx, "cp", built, installed)).Status, 0)
	m.Binary = installed
	m.Up()
	m.Binary = built
	expect.NoError(t, os.Remove(installed))
	m.Write(installed, "#!/bin/sh\nexit 1\n")

	// No waiting here: the caller does that.
	m.Signal("outbox", syscall.SIGKILL)
	m.NewSession(codex, harness.Ask)
	expect.Equal(t, "restarts", m.Service("outbox").GetRestarts(), 1)
}

func TestRestartsAServiceThatHangs(t *testing.T) {
	m := harness.Start(t)
	m.Signal("files", syscall.SIGSTOP)
	status := m.CLI("status", "--json")
	expect.Equal(t, "exit status", status.Status, 8)
	expect.Contains(t, "status", status.Stdout, `"healthy":false,"restarts":0`)

	expect.Eventually(t, "the restart", func() bool { return m.Service("files").GetRestarts() == 1 })
	m.NewSession(codex, harness.Ask)
}

func TestSaysWhyAServiceCannotStart(t *testing.T) {
	m := harness.New(t)
	damaged := strings.Repeat("not a database ", 100)
	m.Write(m.Dir().Data("appdata.db"), damaged)
	failed := m.CLI("up", "--detach", "--listen=127.0.0.1:0")
	expect.Equal(t, "status", failed.Status, 1)
	expect.Contains(t, "error", failed.Stderr, "outbox did not start", "appdata.db", "not a database")
	expect.Equal(t, "the file", m.Read(m.Dir().Data("appdata.db")), damaged)
}

func TestReapsOnlyItsOwn(t *testing.T) {
	m := harness.New(t)
	s := m.NewSession(claude, harness.Full)
	s.Play(model.Step{Command: fmt.Sprintf("(setsid %s >/dev/null 2>&1 &)", harness.Sleep)})
	expect.Eventually(t, "Claude to exit", func() bool { return len(m.AgentPIDs(claude)) == 0 })
	users := m.Command(m.Ctx, m.Env["HOMEBASE_CODEX_BIN"], "app-server")
	stdin, err := users.StdinPipe()
	expect.NoError(t, err)
	expect.NoError(t, users.Start())

	m.NewSession(codex, harness.Ask).Play()
	m.Crash("agentbridge")
	expect.Equal(t, "the user's own Codex", m.AgentPIDs(codex), []int{users.Process.Pid})
	daemons := m.Find(harness.Sleep)
	expect.Equal(t, "daemons detached on purpose", len(daemons), 1)

	expect.NoError(t, syscall.Kill(daemons[0], syscall.SIGKILL))
	expect.NoError(t, stdin.Close())
	expect.NoError(t, users.Wait())
}
