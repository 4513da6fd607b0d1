package conformance_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

const shop = "apps/shop"

func writeMonorepo(m *harness.Mesh) {
	for _, name := range []string{"AGENTS.md", "CLAUDE.md"} {
		m.Write(name, "Be the top's heron.")
		m.Write(filepath.Join(shop, name), "Be the shop's otter.")
	}
}

func cliInShop(t *testing.T, m *harness.Mesh, args ...string) harness.Result {
	t.Helper()
	command := m.Homebase(m.Ctx, args...)
	command.Dir = m.Path(shop)
	result := m.Run(command)
	if result.Status != 0 {
		t.Fatalf("homebase %q: %+v", args, result)
	}
	return result
}

func runInShop(t *testing.T, m *harness.Mesh, agent pb.Agent, args ...string) *harness.Session {
	t.Helper()
	var ran struct{ SessionID string }
	result := cliInShop(t, m, append([]string{"run", "--json", agentFlag(agent)}, args...)...)
	expect.NoError(t, json.Unmarshal([]byte(result.Stdout), &ran))
	return m.Session(ran.SessionID)
}

func agentFlag(agent pb.Agent) string {
	return "--agent=" + strings.ToLower(strings.TrimPrefix(agent.String(), "AGENT_"))
}

func TestSessionWorksInItsSubfolder(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		writeMonorepo(m)
		m.Write(shop+"/report.md", "")
		m.Up()
		s := runInShop(t, m, agent, "--permission-mode=full", m.Model.Script(
			model.Step{Command: "pwd"}, model.Step{Tool: "show_document", Input: map[string]any{"path": "report.md", "title": "Report"}}))
		expect.Equal(t, "the session", []string{s.Get().GetProjectDirectory(), s.Get().GetSubfolder()}, []string{m.Project, shop})
		expect.Contains(t, "instructions", lastRequest(m), "heron", "otter")
		expect.Equal(t, "output", s.Output(s.AwaitOutput(harness.Complete)), m.Path(shop)+"\n")
		rows := s.Rows()
		shown := rows[slices.IndexFunc(rows, func(row *pb.Row) bool { return row.GetDocument() != nil })]
		expect.Equal(t, "a document's path", shown.GetDocument().GetPath(), shop+"/report.md")

		m.Write("wrap", "#!/bin/sh\nWRAPPED_IN=$(pwd) exec \"$@\"\n")
		m.MustCLI("project", "set", "--wrapper=./wrap")
		m.MustCLI("trust")
		s.Play(model.Step{Command: `echo "$WRAPPED_IN" >wrapped`})
		expect.Equal(t, "the wrapper's folder", m.Read(shop+"/wrapped"), m.Project+"\n")
		m.MustCLI("trust", "--revoke")

		handed, err := m.HandOver(m.Ctx, &pb.HandOverRequest{AppSessionId: s.ID})
		expect.NoError(t, err)
		expect.Equal(t, "the terminal's folder", handed.GetLaunch().GetDirectory(), m.Path(shop))
		expect.Equal(t, "an argument names the top", slices.Contains(handed.GetLaunch().GetWords(), m.Project), false)
		s.Resume()

		expect.NoError(t, os.RemoveAll(m.Path("apps")))
		s.Send(model.Step{Command: "touch moved"})
		expect.Contains(t, "why the queue is held", s.AwaitRest().GetHoldReason(), shop, "moved to the top")
		s.Resume()
		s.AwaitSuccess()
		expect.Equal(t, "a file at the top", m.Exists("moved"), true)
	})
}

func TestWhatASubfolderSessionMayWrite(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		writeMonorepo(m)
		m.Up()
		create := func(name string) model.Step { return model.Step{Edit: &model.Edit{Path: m.Path(name), New: "new"}} }
		s := runInShop(t, m, agent, "--permission-mode=accept-edits", m.Model.Script(create(shop+"/inside")))
		s.Send(create("apps/sibling"))
		s.Answer(harness.Deny)
		s.AwaitEnd()
		expect.Equal(t, "accepted unasked", []bool{m.Exists(shop + "/inside"), m.Exists("apps/sibling")}, []bool{true, false})

		s = runInShop(t, m, agent, "--permission-mode=ask", m.Model.Script())
		s.Send(model.Step{Command: "touch ../../built"})
		s.Answer(harness.Allow)
		s.AwaitSuccess()
		expect.Equal(t, "an approved command wrote above", m.Exists("built"), true)
	})
}

func TestTrustCoversEveryFolderDownToTheWorkingOne(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		writeMonorepo(m)
		marker := filepath.Join(m.Root, "project-ran")
		// The user's trust in Codex itself is not the project's in Homebase.
		for _, folder := range []string{"apps", shop} {
			m.ConfigureCodex(fmt.Sprintf("projects.%q.trust_level = \"trusted\"", m.Path(folder)))
		}
		m.Up()
		for _, folder := range []string{"apps", shop} {
			for name, content := range settings(agent, marker) {
				m.Write(filepath.Join(folder, name), content)
			}
			result := cliInShop(t, m, "run", agentFlag(agent), "--permission-mode=full", m.Model.Script())
			expect.Contains(t, "with settings in "+folder, result.Stderr, "homebase trust")
			expect.Equal(t, "ran untrusted from "+folder, m.Exists(marker), false)
		}
		m.MustCLI("trust")
		runInShop(t, m, agent, m.Model.Script())
		expect.Eventually(t, "the settings to load", func() bool { return m.Exists(marker) })
	})
}

func TestImportFromASubfolder(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		writeMonorepo(m)
		atTop, inShop := m.PlayInTerminal(agent, ""), m.Model.Script()
		terminal := m.Terminal(agent, "", inShop)
		terminal.Dir = m.Path(shop)
		expect.Equal(t, "the terminal", m.Run(terminal).Status, 0)
		m.Up()
		expect.Equal(t, "listed at the top", len(m.Importable()), 1)
		expect.Contains(t, "listed in the subfolder", cliInShop(t, m, "import").Stdout, atTop, inShop, shop)

		listed, err := m.ListImportable(m.Ctx, &pb.ListImportableRequest{ProjectDirectory: m.Project, Subfolder: shop})
		expect.NoError(t, err)
		folders := map[string]string{}
		for _, conversation := range listed.GetConversations() {
			id := strings.TrimSpace(cliInShop(t, m, "import", conversation.GetThreadId()).Stdout)
			folders[conversation.GetTitle()] = m.Session(id).Get().GetSubfolder()
		}
		expect.Equal(t, "working folders", folders, map[string]string{atTop: "", inShop: shop})
	})
}

func TestNewWorktreeKeepsTheSubfolder(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		git := func(args ...string) {
			expect.NoError(t, m.Command(m.Ctx, "git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...).Run())
		}
		git("commit", "--allow-empty", "--message=First")
		writeMonorepo(m)
		git("add", ".")
		git("commit", "--message=Second")
		m.Up()
		runInShop(t, m, agent, "--permission-mode=full", "--worktree=task", m.Model.Script(model.Step{Command: "touch here"}))
		expect.Equal(t, "a file in the worktree's subfolder", m.Exists(m.Project+".worktrees/task/"+shop+"/here"), true)
		early := cliInShop(t, m, "run", agentFlag(agent), "--worktree=early", "--base=main~1", m.Model.Script())
		expect.Contains(t, "on a branch without it", early.Stderr, shop, "top of the worktree")
	})
}
