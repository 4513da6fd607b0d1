package harness

import (
	"context"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/homebase/homebase/agentbridge/registry"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/rig"
)

// A Mesh is the real binary's processes, with the real agents.
type Mesh struct{ *Client }

// New returns a mesh that is not running yet, and makes the test parallel. When
// the test ends, no process may be left and none may have met a data race.
func New(t *testing.T) *Mesh {
	t.Helper()
	t.Parallel()
	world, err := rig.NewWorld(t.Context(), binary, nil)
	expect.NoError(t, err)
	m := &Mesh{NewClient(t, world)}
	t.Cleanup(m.close)
	return m
}

// Start returns a running mesh.
func Start(t *testing.T) *Mesh {
	t.Helper()
	m := New(t)
	m.Up()
	return m
}

// ForEachAgent runs a test for every agent, each with a mesh that is not running
// yet.
func ForEachAgent(t *testing.T, test func(t *testing.T, m *Mesh, agent pb.Agent)) {
	t.Helper()
	t.Parallel()
	for _, agent := range registry.All() {
		t.Run(agent.Name, func(t *testing.T) { test(t, New(t), agent.ID) })
	}
}

func (m *Mesh) close() {
	defer func() {
		for _, process := range m.Processes() {
			m.t.Logf("still running: %v", process)
			_ = syscall.Kill(process.PID, syscall.SIGKILL)
		}
		for _, report := range m.RaceReports() {
			m.t.Error(m.Read(report))
		}
	}()
	if log, _ := os.ReadFile(m.Dir().Log()); m.t.Failed() {
		lines := slices.DeleteFunc(strings.Split(string(log), "\n"), func(line string) bool { return strings.Contains(line, `"INFO","msg":"call"`) })
		m.t.Logf("the log, without routine calls:\n%s", strings.Join(lines[max(0, len(lines)-40):], "\n"))
	}
	expect.NoError(m.t, m.Homebase(context.Background(), "down").Run())
	m.AwaitNoProcesses()
}

// Up starts the mesh unless it runs, and adds the project.
func (m *Mesh) Up() {
	m.t.Helper()
	if !m.Running(m.Ctx) {
		_, err := m.World.Up(m.Ctx)
		expect.NoError(m.t, err)
	}
	m.Connect()
	_, err := m.AddProject(m.Ctx, &pb.AddProjectRequest{Directory: m.Project})
	expect.NoError(m.t, err)
}

// NewSession starts the mesh if need be, and creates a session.
func (m *Mesh) NewSession(agent pb.Agent, mode pb.PermissionMode) *Session {
	m.t.Helper()
	if m.Conn == nil {
		m.Up()
	}
	return m.Client.NewSession(agent, mode)
}

// Restart stops everything and starts it again.
func (m *Mesh) Restart() {
	m.t.Helper()
	m.MustCLI("down")
	m.AwaitNoProcesses()
	m.Up()
}

// Status returns the supervisor's view.
func (m *Mesh) Status() *pb.GetStatusResponse {
	m.t.Helper()
	status, err := m.GetStatus(m.Ctx, new(pb.GetStatusRequest))
	expect.NoError(m.t, err)
	return status
}

// Service returns a service's status once it has a process.
func (m *Mesh) Service(name string) (service *pb.ServiceStatus) {
	m.t.Helper()
	expect.Eventually(m.t, name+" to have a process", func() bool {
		services := m.Status().GetServices()
		service = services[slices.IndexFunc(services, func(s *pb.ServiceStatus) bool { return s.GetName() == name })]
		return service.GetPid() != 0
	})
	return service
}

// Signal sends a signal to a service.
func (m *Mesh) Signal(name string, signal syscall.Signal) {
	m.t.Helper()
	expect.NoError(m.t, syscall.Kill(int(m.Service(name).GetPid()), signal))
}

// Crash kills a service and returns once it is back.
func (m *Mesh) Crash(name string) {
	m.t.Helper()
	before := m.Service(name)
	expect.NoError(m.t, syscall.Kill(int(before.GetPid()), syscall.SIGKILL))
	expect.Eventually(m.t, name+" to be back", func() bool {
		now := m.Service(name)
		return now.GetHealthy() && now.GetRestarts() > before.GetRestarts()
	})
}

// Calls returns how often the services have answered a method.
func (m *Mesh) Calls(method string) int {
	m.t.Helper()
	return strings.Count(m.Read(m.Dir().Log()), `"method":"`+method+`"`)
}

// AgentVariable returns the variable that names an agent's program.
func AgentVariable(agent pb.Agent) string { return registry.Lookup(agent).Variable }

// AgentPIDs returns an agent's own processes.
func (m *Mesh) AgentPIDs(agent pb.Agent) []int { return m.Find(m.Env[AgentVariable(agent)] + " ") }

// AwaitNoProcesses returns once nothing runs in the world.
func (m *Mesh) AwaitNoProcesses() {
	m.t.Helper()
	expect.Eventually(m.t, "every process to exit", func() bool { return len(m.Processes()) == 0 })
}

// CLI runs the homebase command in the project, with no terminal.
func (m *Mesh) CLI(args ...string) Result {
	m.t.Helper()
	return m.Run(m.Homebase(m.Ctx, args...))
}

// MustCLI is CLI for a command that must succeed. It returns standard output.
func (m *Mesh) MustCLI(args ...string) string {
	m.t.Helper()
	result := m.CLI(args...)
	if result.Status != 0 {
		m.t.Fatalf("homebase %q: %+v", args, result)
	}
	return result.Stdout
}

// ConfigureCodex adds a line to the user's Codex configuration.
func (m *Mesh) ConfigureCodex(line string) {
	m.t.Helper()
	m.Write(m.CodexConfig(), m.Read(m.CodexConfig())+line+"\n")
}

// EnableSubagents gives Codex a model that has subagents as a plain tool. Codex does not list
// it, and takes its metadata from the start of its name.
func (m *Mesh) EnableSubagents() {
	m.t.Helper()
	m.Write(m.CodexConfig(), strings.Replace(m.Read(m.CodexConfig()), "gpt-5.5", "gpt-5.5-scripted", 1))
}
