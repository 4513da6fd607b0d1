package e2e_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/uuid"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

type removal func(m *harness.Mesh) error

func deleteFolder(m *harness.Mesh) error { return os.RemoveAll(string(m.Dir())) }
func moveFolder(m *harness.Mesh) error {
	return os.Rename(string(m.Dir()), filepath.Join(m.Root, "moved"))
}
func deleteSockets(m *harness.Mesh) error { return os.RemoveAll(m.Dir().Run("")) }

func deleteData(name string) removal {
	return func(m *harness.Mesh) error { return os.Remove(m.Dir().Data(name)) }
}

func replaceByCopy(m *harness.Mesh) error {
	return errors.Join(moveFolder(m), os.CopyFS(m.Dir().Data(""), os.DirFS(filepath.Join(m.Root, "moved", "data"))))
}

// startSleeping returns a session whose command runs until it is killed.
func startSleeping(m *harness.Mesh) *harness.Session {
	s := m.NewSession(pb.Agent_AGENT_CODEX, harness.Full)
	s.Send(model.Step{Command: harness.Sleep})
	s.AwaitRow("command(OPEN) " + harness.Sleep)
	m.AwaitSleeping(1)
	return s
}

func TestTheMeshStopsWhenItLosesAFile(t *testing.T) {
	t.Parallel()
	for name, remove := range map[string]removal{
		"the folder is deleted": deleteFolder, "the folder is moved": moveFolder, "the folder is replaced": replaceByCopy,
		"the sockets": deleteSockets, "the lock": deleteData("lock"), "appdata.db": deleteData("appdata.db"),
		"artifacts.db": deleteData("artifacts.db"), "files.db": deleteData("files.db"), "gateway.db": deleteData("gateway.db"),
	} {
		t.Run(name, func(t *testing.T) {
			m := harness.New(t)
			startSleeping(m)
			expect.NoError(t, remove(m))
			existed := m.Exists(string(m.Dir()))
			m.AwaitNoProcesses()
			expect.Equal(t, "the folder exists", m.Exists(string(m.Dir())), existed)
		})
	}
}

func TestNoReceiptComesFromARemovedDatabase(t *testing.T) {
	t.Parallel()
	for name, remove := range map[string]removal{"deleted": deleteFolder, "moved": moveFolder, "replaced": replaceByCopy, "alone": deleteData("appdata.db")} {
		t.Run(name, func(t *testing.T) {
			m := harness.New(t)
			s := m.NewSession(pb.Agent_AGENT_CODEX, harness.Full)
			defer freezeSupervisor(t, m)() // Or it might stop the mesh first.
			expect.NoError(t, remove(m))
			reason := expect.Reason(m.Submit(m.Ctx, &pb.SubmitRequest{AppSessionId: s.ID, OperationId: uuid.NewString(), Text: "Keep this."}))
			expect.Equal(t, "the refusal", reason, "DATA_REMOVED")
		})
	}
}

func freezeSupervisor(t *testing.T, m *harness.Mesh) (thaw func()) {
	pid := int(m.Status().GetPid())
	expect.NoError(t, syscall.Kill(pid, syscall.SIGSTOP))
	return func() { expect.NoError(t, syscall.Kill(pid, syscall.SIGCONT)) }
}

func TestAReceiptOutlastsTheRemovalOfTheLog(t *testing.T) {
	m := harness.New(t)
	s := startSleeping(m)
	expect.NoError(t, deleteData("appdata.db-wal")(m))
	s.Submit("Keep this.")
	m.Crash("outbox")
	expect.Equal(t, "queue", s.Queue(), []string{"QUEUED Keep this."})
}

func TestDownWaitsForAMeshWithoutItsFolder(t *testing.T) {
	m := harness.New(t)
	startSleeping(m)
	expect.NoError(t, deleteFolder(m))
	m.MustCLI("down")
	expect.Equal(t, "services, agents and commands", len(m.Find("homebase serve"))+len(m.AgentPIDs(pb.Agent_AGENT_CODEX))+len(m.Find(harness.Sleep)), 0)
	expect.Equal(t, "the folder is back", m.Exists(string(m.Dir())), false)
}

func TestANewMeshWaitsForOneThatLostItsFolder(t *testing.T) {
	m := harness.New(t)
	startSleeping(m)
	expect.NoError(t, deleteFolder(m))
	m.Up()
	expect.Equal(t, "the old command", m.Find(harness.Sleep), nil)
	expect.Equal(t, "outboxes", len(m.Find("homebase serve outbox")), 1)
	m.NewSession(pb.Agent_AGENT_CODEX, harness.Full).Play()
}

func TestNothingIsLostWithTheSockets(t *testing.T) {
	m := harness.New(t)
	s := startSleeping(m)
	s.Submit("Keep this.")
	expect.NoError(t, deleteSockets(m))
	m.Up()
	expect.Equal(t, "the run's outcome", s.AwaitEnd().GetOutcome(), pb.RunOutcome_RUN_OUTCOME_INTERRUPTED)
	expect.Equal(t, "queue", s.Queue(), []string{"QUEUED Keep this."})
}

func TestAMeshSaysWhichFileItLost(t *testing.T) {
	t.Parallel()
	// A service manager starts again what fails, and that would bring a deleted folder back.
	for name, test := range map[string]struct {
		command []string
		remove  removal
		fails   bool
	}{
		"in a terminal":                 {[]string{"up", "--no-open"}, moveFolder, true},
		"the service, without sockets":  {[]string{"service", "run"}, deleteSockets, true},
		"the service, without a folder": {[]string{"service", "run"}, moveFolder, false},
	} {
		t.Run(name, func(t *testing.T) {
			m := harness.New(t)
			mesh := m.Homebase(m.Ctx, append(test.command, "--listen=127.0.0.1:0")...)
			var said strings.Builder
			mesh.Stderr = &said
			expect.NoError(t, mesh.Start())
			expect.Eventually(t, "the mesh", func() bool { return m.CLI("status").Status == 0 })
			expect.NoError(t, test.remove(m))
			expect.Equal(t, "it fails", mesh.Wait() != nil, test.fails)
			if test.fails {
				expect.Contains(t, "its error", said.String(), string(m.Dir()), "was deleted, moved or replaced")
			}
		})
	}
}

func TestOutputIsStoredAfterItsFolderWasDeleted(t *testing.T) {
	m := harness.Start(t)
	expect.NoError(t, os.RemoveAll(m.Dir().Data("outputs")))
	s := m.NewSession(codex, harness.Full)
	s.Play(model.Step{Command: "echo stored"})
	expect.Equal(t, "output", m.MustCLI("output", s.ID), "stored\n")
}
