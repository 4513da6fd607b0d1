package child

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/rig"
)

// likeMacOS hides the environment of the programs that come with the system.
var likeMacOS = system{hidesEnvironments: true, environment: func(pid int) []string {
	program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
	if strings.HasPrefix(program, "/usr/") || strings.HasPrefix(program, "/bin/") {
		return nil
	}
	return environment(pid)
}}

// Like the real agents, it gives a command a session of its own. The command prints the ids
// of three processes: an orphan from the start, one that has left the session, and itself.
const threeCommands = `setsid sh -c '(sleep 600 & echo $!); setsid sleep 600 & echo $!; echo $$; wait' & wait`

// startAgent runs a script as an agent, and returns the processes whose ids it prints.
func startAgent(t *testing.T, l *Launcher, script string, count int) (agent *Process, commands []identity) {
	t.Helper()
	agent, err := l.Start(Program{Title: "Sample", Name: "sh"}, nil, nil, "-c", script)
	expect.NoError(t, err)
	printed := make(chan int)
	go func() {
		for line := range agent.Lines() {
			pid, _ := strconv.Atoi(strings.TrimSpace(string(line)))
			printed <- pid
		}
	}()
	for range count {
		commands = append(commands, identify(<-printed))
	}
	t.Cleanup(func() {
		for _, command := range living(commands) {
			_ = syscall.Kill(command.PID, syscall.SIGKILL)
		}
	})
	return agent, commands
}

func launcherOn(t *testing.T, s system, folder string) *Launcher {
	t.Helper()
	l, err := newLauncher(s, records(folder), func() {})
	expect.NoError(t, err)
	t.Cleanup(l.Close)
	return l
}

func awaitRecorded(t *testing.T, l *Launcher, agent *Process, commands []identity) {
	t.Helper()
	expect.Eventually(t, "the commands to be recorded", func() bool {
		recorded := l.records.load(l.system, agent.Mark()).knownMembers()
		return !slices.ContainsFunc(commands, func(command identity) bool { return !slices.Contains(recorded, command) })
	})
}

func living(processes []identity) (alive []identity) {
	for _, p := range processes {
		if p.alive() {
			alive = append(alive, p)
		}
	}
	return alive
}

func killAlone(t *testing.T, agent *Process) {
	t.Helper()
	expect.NoError(t, syscall.Kill(agent.family.agent.PID, syscall.SIGKILL))
	<-agent.exited
}

func TestTheMarkAloneMissesCommandsWithHiddenEnvironments(t *testing.T) {
	untracked := system{environment: likeMacOS.environment}
	agent, commands := startAgent(t, launcherOn(t, untracked, t.TempDir()), threeCommands, 3)
	killAlone(t, agent)
	expect.Equal(t, "survivors", living(commands), commands)
}

func TestCommandsWithHiddenEnvironmentsEndWithTheirAgentAlone(t *testing.T) {
	l := launcherOn(t, likeMacOS, t.TempDir())
	agent, commands := startAgent(t, l, threeCommands, 3)
	_, others := startAgent(t, l, threeCommands, 3)
	awaitRecorded(t, l, agent, commands)
	killAlone(t, agent)
	expect.Equal(t, "survivors", living(slices.Concat(commands, others)), others)
}

func TestCommandsWithHiddenEnvironmentsAreReapedAfterACrash(t *testing.T) {
	crashed := launcherOn(t, likeMacOS, t.TempDir())
	agent, commands := startAgent(t, crashed, threeCommands, 3)
	awaitRecorded(t, crashed, agent, commands)
	left := t.TempDir()
	expect.NoError(t, os.CopyFS(left, os.DirFS(string(crashed.records))))
	// A crash takes with it all that the launcher knew.
	agent.family.mu.Lock()
	clear(agent.family.known)
	agent.family.mu.Unlock()
	killAlone(t, agent)
	expect.Equal(t, "orphans", living(commands), commands)

	launcherOn(t, likeMacOS, left)
	expect.Equal(t, "survivors", living(commands), nil)
}

func TestARecordKillsNoLaterProcessWithTheSameID(t *testing.T) {
	_, strangers := startAgent(t, launcherOn(t, thisSystem, t.TempDir()), threeCommands, 3)
	stale := newFamily(likeMacOS, "STALE")
	for _, stranger := range strangers {
		stale.add(identity{stranger.PID, stranger.Started - 1})
	}
	left := t.TempDir()
	expect.NoError(t, records(left).save(stale))
	launcherOn(t, likeMacOS, left)
	expect.Equal(t, "survivors", living(strangers), strangers)
}

func TestAHiddenEnvironmentIsTakenForTheParents(t *testing.T) {
	shell, err := exec.LookPath("sh")
	expect.NoError(t, err)
	program, err := os.ReadFile(shell)
	expect.NoError(t, err)
	usersShell := filepath.Join(t.TempDir(), "sh")
	expect.NoError(t, rig.WriteFile(usersShell, string(program)))

	l := launcherOn(t, likeMacOS, t.TempDir())
	command := "ITEM=1 setsid " + usersShell + ` -c 'setsid sleep 600 & echo $!; echo $$; wait' & exec sleep 600`
	agent, commands := startAgent(t, l, command, 2)
	awaitRecorded(t, l, agent, commands)
	hidden, parent := commands[:1], commands[1]
	expect.NoError(t, syscall.Kill(parent.PID, syscall.SIGKILL))
	expect.Eventually(t, "the parent to die", func() bool { return !parent.alive() })

	agent.KillCommands("ITEM=2")
	expect.Equal(t, "survivors of another item's end", living(hidden), hidden)
	agent.KillCommands("ITEM=1")
	expect.Equal(t, "survivors", living(append(hidden, agent.family.agent)), []identity{agent.family.agent})
}

func TestTrackingCostsLittle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		l := &Launcher{activity: make(chan struct{}, 1)}
		looks := make(chan bool, 1000)
		agentsLeft := make(chan struct{})
		go track(ctx, l.activity, func() bool {
			looks <- true
			select {
			case <-agentsLeft:
				return false
			default:
				return true
			}
		})
		looksDuring := func(d time.Duration, each func()) int {
			before := len(looks)
			for end := time.Now().Add(d); time.Now().Before(end); time.Sleep(time.Millisecond) {
				each()
			}
			synctest.Wait()
			return len(looks) - before
		}
		expect.Equal(t, "looks before any agent", looksDuring(time.Minute, func() {}), 0)
		expect.Equal(t, "looks in a second of a thousand lines", looksDuring(time.Second, l.noteActivity), 10)
		looksDuring(10*time.Second, func() {})
		expect.Equal(t, "looks in a quiet minute", looksDuring(time.Minute, func() {}), 12)
		close(agentsLeft)
		expect.Equal(t, "looks after the last agent", looksDuring(time.Minute, func() {}), 1)
	})
}
