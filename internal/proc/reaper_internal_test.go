package proc

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/homebase/homebase/test/expect"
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

// An agent is a script that leads a family.
type agent struct {
	*Family
	command *exec.Cmd
}

// startAgent runs a script, and returns the processes whose ids it prints.
func startAgent(t *testing.T, r *Reaper, script string, count int) (_ agent, commands []identity) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "sh", "-c", script)
	output, err := command.StdoutPipe()
	expect.NoError(t, err)
	family, err := r.Start(command)
	expect.NoError(t, err)
	t.Cleanup(func() {
		for _, command := range living(commands) {
			_ = syscall.Kill(command.PID, syscall.SIGKILL)
		}
		family.End()
		_ = command.Wait()
	})
	for range count {
		var pid int
		_, err := fmt.Fscan(output, &pid)
		expect.NoError(t, err)
		commands = append(commands, identify(pid))
	}
	r.NoteActivity()
	return agent{family, command}, commands
}

func reaperOn(t *testing.T, s system, folder string) *Reaper {
	t.Helper()
	r, err := newReaper(s, records(folder))
	expect.NoError(t, err)
	t.Cleanup(r.Close)
	return r
}

func awaitRecorded(t *testing.T, r *Reaper, agent agent, commands []identity) {
	t.Helper()
	expect.Eventually(t, "the commands to be recorded", func() bool {
		recorded := r.records.load(r.system, agent.Mark()).knownMembers()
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

// killAlone kills the leader, and then does as its owner would.
func killAlone(t *testing.T, agent agent) {
	t.Helper()
	expect.NoError(t, agent.command.Process.Kill())
	_ = agent.command.Wait()
	agent.End()
}

func TestTheMarkAloneMissesCommandsWithHiddenEnvironments(t *testing.T) {
	untracked := system{environment: likeMacOS.environment}
	agent, commands := startAgent(t, reaperOn(t, untracked, t.TempDir()), threeCommands, 3)
	killAlone(t, agent)
	expect.Equal(t, "survivors", living(commands), commands)
}

func TestCommandsWithHiddenEnvironmentsEndWithTheirAgentAlone(t *testing.T) {
	r := reaperOn(t, likeMacOS, t.TempDir())
	agent, commands := startAgent(t, r, threeCommands, 3)
	_, others := startAgent(t, r, threeCommands, 3)
	awaitRecorded(t, r, agent, commands)
	killAlone(t, agent)
	expect.Equal(t, "survivors", living(slices.Concat(commands, others)), others)
}

func TestCommandsWithHiddenEnvironmentsAreReapedAfterACrash(t *testing.T) {
	crashed := reaperOn(t, likeMacOS, t.TempDir())
	agent, commands := startAgent(t, crashed, threeCommands, 3)
	awaitRecorded(t, crashed, agent, commands)
	left := t.TempDir()
	expect.NoError(t, os.CopyFS(left, os.DirFS(string(crashed.records))))
	// A crash takes with it all that the reaper knew.
	agent.mu.Lock()
	clear(agent.known)
	agent.mu.Unlock()
	killAlone(t, agent)
	expect.Equal(t, "orphans", living(commands), commands)

	reaperOn(t, likeMacOS, left)
	expect.Equal(t, "survivors", living(commands), nil)
}

func TestARecordKillsNoLaterProcessWithTheSameID(t *testing.T) {
	_, strangers := startAgent(t, reaperOn(t, thisSystem, t.TempDir()), threeCommands, 3)
	stale := newFamily(likeMacOS, "STALE")
	for _, stranger := range strangers {
		stale.add(identity{stranger.PID, stranger.Started - 1})
	}
	left := t.TempDir()
	expect.NoError(t, records(left).save(stale))
	reaperOn(t, likeMacOS, left)
	expect.Equal(t, "survivors", living(strangers), strangers)
}

func TestAHiddenEnvironmentIsTakenForTheParents(t *testing.T) {
	shell, err := exec.LookPath("sh")
	expect.NoError(t, err)
	program, err := os.ReadFile(shell)
	expect.NoError(t, err)
	usersShell := filepath.Join(t.TempDir(), "sh")
	expect.NoError(t, os.WriteFile(usersShell, program, 0o700))

	r := reaperOn(t, likeMacOS, t.TempDir())
	command := "ITEM=1 setsid " + usersShell + ` -c 'setsid sleep 600 & echo $!; echo $$; wait' & exec sleep 600`
	agent, commands := startAgent(t, r, command, 2)
	awaitRecorded(t, r, agent, commands)
	hidden, parent := commands[:1], commands[1]
	expect.NoError(t, syscall.Kill(parent.PID, syscall.SIGKILL))
	expect.Eventually(t, "the parent to die", func() bool { return !parent.alive() })

	agent.Kill("ITEM=2")
	expect.Equal(t, "survivors of another item's end", living(hidden), hidden)
	agent.Kill("ITEM=1")
	expect.Equal(t, "survivors", living(append(hidden, agent.leader)), []identity{agent.leader})
}

func TestTrackingCostsLittle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		r := &Reaper{activity: make(chan struct{}, 1)}
		looks := make(chan bool, 1000)
		agentsLeft := make(chan struct{})
		go track(ctx, r.activity, func() bool {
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
		expect.Equal(t, "looks in a second of a thousand lines", looksDuring(time.Second, r.NoteActivity), 10)
		looksDuring(10*time.Second, func() {})
		expect.Equal(t, "looks in a quiet minute", looksDuring(time.Minute, func() {}), 12)
		close(agentsLeft)
		expect.Equal(t, "looks after the last agent", looksDuring(time.Minute, func() {}), 1)
	})
}
