package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/rpc"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func projects(t *testing.T, m *harness.Mesh) []*pb.Project {
	t.Helper()
	listed, err := m.ListProjects(m.Ctx, new(pb.ListProjectsRequest))
	expect.NoError(t, err)
	return listed.GetProjects()
}

// renameProject moves the folder, and has commands run in the new one.
func renameProject(t *testing.T, m *harness.Mesh, name string) (old string) {
	t.Helper()
	old, m.Project = m.Project, filepath.Join(m.Root, name)
	expect.NoError(t, os.MkdirAll(filepath.Dir(m.Project), 0o700))
	expect.NoError(t, os.Rename(old, m.Project))
	return old
}

func TestMovedProjectBringsItsWorktreesAndSessions(t *testing.T) {
	m := harness.Start(t)
	at := func(path string) string { return filepath.Join(m.Root, path) }
	m.CommitAll(map[string]string{"file": "one"})
	m.MustCLI("trust")
	m.MustCLI("project", "set", "--setup", "echo installed")
	m.MustCLI("worktree", "add", "renamed")
	// Where each worktree is before the move, and after it.
	places := map[string]string{
		"project": "code/shop", "project.worktrees/renamed": "code/shop.worktrees/renamed",
		"project/.claude/worktrees/inside": "code/shop/.claude/worktrees/inside", "beside": "code/beside", "stayed": "stayed",
	}
	sessions := map[string]*harness.Session{}
	for before := range places {
		if !m.Exists(at(before)) {
			m.Git("worktree", "add", "--detach", at(before))
		}
		m.Write(at(before+"/file"), before)
		sessions[before] = m.SessionIn(at(before))
	}
	m.Git("worktree", "add", "--detach", at("reused"))
	expect.NoError(t, os.Remove(at("reused/.git")))
	id := sessions["project"].Get().GetProjectId()

	old := renameProject(t, m, "code/shop")
	expect.NoError(t, os.Rename(at("project.worktrees"), at("code/shop.worktrees")))
	expect.NoError(t, os.Rename(at("beside"), at("code/beside")))
	offer := "homebase project move " + old + " NEW"
	for before, s := range sessions {
		if before != "beside" { // Nothing at its old place tells whose it was.
			expect.Contains(t, before, m.CLI("run", "--session", s.ID, "Hello.").Stderr, offer)
		}
	}
	expect.Equal(t, "missing", projects(t, m)[0].GetMissing(), true)

	for range 2 {
		expect.Contains(t, "moving", m.MustCLI("project", "move", old, "."), m.Project+", which is trusted")
	}
	for before, after := range places {
		session := sessions[before].Get()
		expect.Equal(t, before, []any{session.GetProjectDirectory(), session.GetProjectId(), session.GetQueueHeld()}, []any{at(after), id, false})
		diff, err := m.GetGitDiff(m.Ctx, &pb.GetGitDiffRequest{ProjectDirectory: at(after), Path: "file"})
		expect.NoError(t, err)
		expect.Contains(t, "uncommitted work", diff.GetFiles()[0].GetDiff(), "+"+before)
	}
	expect.Equal(t, "the timeline", sessions["project"].Outline(), []string{"notice The folder " + old + " has moved to " + m.Project + "."})
	expect.Equal(t, "a link in a folder that is no worktree", m.Exists(at("reused/.git")), false)
	expect.Contains(t, "the set-up", m.MustCLI("worktree", "log", "renamed"), "installed")
	expect.Equal(t, "projects", len(projects(t, m)), 1)
}

func TestMoveJoinsAProjectThatWasAddedAtTheNewFolder(t *testing.T) {
	m := harness.Start(t)
	m.MustCLI("trust")
	m.MustCLI("project", "set", "--agent=codex", "--model=old", "--effort=low", "--setup=make")
	before := m.NewSession(codex, harness.Ask)
	old := renameProject(t, m, "renamed")
	prompt := before.Send()
	expect.Contains(t, "why the message waits", before.AwaitRest().GetHoldReason(), "homebase project move "+old)
	m.MustCLI("project", "set", "--agent=codex", "--model=new")
	after := m.NewSession(codex, harness.Ask)

	m.MustCLI("project", "move", old, m.Project)
	joined := projects(t, m)
	expect.Equal(t, "projects", joined, []*pb.Project{{
		Id: after.Get().GetProjectId(), Directory: m.Project, Trust: pb.Trust_TRUST_GRANTED, Worktrees: []*pb.Worktree{{Directory: m.Project, Branch: "main"}},
		Settings: &pb.ProjectSettings{Defaults: &pb.SessionDefaults{Agent: codex, Model: "new", ReasoningEffort: "low"}, SetupCommand: "make"},
	}})
	expect.Equal(t, "the older session's project", before.Get().GetProjectId(), joined[0].GetId())
	expect.Equal(t, "the hold", before.Get().GetHoldReason(), "The folder "+old+" has moved to "+m.Project+".")
	before.Resume()
	before.AwaitSuccess()
	expect.Equal(t, "prompts", m.Model.Prompts(), []string{prompt})
}

func TestSessionsFollowAMoveThatACrashCutShort(t *testing.T) {
	m := harness.Start(t)
	s := m.NewSession(codex, harness.Full)
	relocate := func(old string) {
		_, err := m.RelocateProject(m.Ctx, &pb.RelocateProjectRequest{OldDirectory: old, NewDirectory: m.Project})
		expect.NoError(t, err)
	}
	// Twice, and another repository takes the first place, before outbox hears of anything.
	first := renameProject(t, m, "second")
	relocate(first)
	relocate(renameProject(t, m, "third"))
	m.Git("init", first)
	m.Crash("files")
	m.Crash("outbox")
	expect.Eventually(t, "the session to follow", func() bool { return s.Get().GetProjectDirectory() == m.Project })

	relocate(renameProject(t, m, "fourth"))
	s.Play(model.Step{Command: "touch here"})
	expect.Equal(t, "a run that came before any scan", m.Exists("here"), true)
}

func TestMovesOfPlainFoldersBareRepositoriesAndLinks(t *testing.T) {
	m := harness.Start(t)
	at := func(path string) string { return filepath.Join(m.Root, path) }
	m.CommitAll(nil)
	m.Write(at("plain/file"), "")
	m.Git("clone", m.Project, at("linked"))
	m.Git("clone", "--bare", m.Project, at("nest/.bare"))
	m.Write(at("nest/.git"), "gitdir: ./.bare\n")
	m.Git("-C", at("nest"), "worktree", "add", "main")

	for name, worktree := range map[string]string{"plain": "", "linked": "", "nest": "/main"} {
		old, moved := at(name), at(name+" 2")
		m.MustCLI("project", "--project", old)
		s := m.SessionIn(old + worktree)
		expect.NoError(t, os.Rename(old, moved))
		switch name {
		case "linked":
			expect.NoError(t, os.Symlink(moved, old))
		case "plain":
			m.Write(old+"/.idea/workspace.xml", "")
		}
		m.MustCLI("project", "move", old, moved)
		expect.Equal(t, name, s.Get().GetProjectDirectory(), moved+worktree)
		m.SessionIn(moved + worktree)
	}
}

func TestMoveRefusalsAndTrust(t *testing.T) {
	m := harness.Start(t)
	at := func(path string) string { return filepath.Join(m.Root, path) }
	m.CommitAll(map[string]string{"src/file": ""})
	m.MustCLI("trust")
	m.Git("clone", m.Project, at("copy"))
	m.Git("-C", at("copy"), "worktree", "add", at("linked"))
	before := projects(t, m)
	for want, requests := range map[string][]*pb.MoveProjectRequest{
		"PROJECT_STILL_THERE": {{OldDirectory: m.Project, NewDirectory: at("copy")}},
		"PROJECT_NOT_FOUND":   {{OldDirectory: at("never"), NewDirectory: at("copy")}, {OldDirectory: m.Path("src"), NewDirectory: at("copy")}},
		"DIRECTORY_NOT_FOUND": {{OldDirectory: m.Project, NewDirectory: at("absent")}},
		"NOT_A_WORKTREE":      {{OldDirectory: m.Project, NewDirectory: at("copy/src")}, {OldDirectory: m.Project, NewDirectory: at("linked")}},
		"INVALID_PARAMETERS":  {{OldDirectory: m.Project, NewDirectory: "copy"}},
	} {
		for _, request := range requests {
			expect.Equal(t, request.String(), expect.Reason(m.MoveProject(m.Ctx, request)), want)
		}
	}
	expect.Equal(t, "an empty argument", m.CLI("project", "move", "", at("copy")).Status, 2)
	expect.Equal(t, "after the refusals", projects(t, m), before)

	old := renameProject(t, m, "renamed")
	moved, err := m.MoveProject(rpc.WithDevice(m.Ctx, "phone"), &pb.MoveProjectRequest{OldDirectory: old, NewDirectory: m.Project})
	expect.NoError(t, err)
	expect.Equal(t, "trust after a device's move", moved.GetProject().GetTrust(), pb.Trust_TRUST_UNSPECIFIED)
}

func TestProjectsMoveAndGoFromAnotherComputer(t *testing.T) {
	m := harness.Start(t)
	m.MustCLI("trust")
	m.JoinNewRelay()
	laptop := m.NewLaptop()
	laptop.Pair(m.Invitation().Link())
	old := renameProject(t, m, "renamed")
	expect.Contains(t, "moving", laptop.Remote("project", "move", old, m.Project), "which is not trusted")
	laptop.Remote("project", "remove", m.Project)
	expect.Equal(t, "projects", len(projects(t, m)), 0)
}

func TestRemovedProjectLosesNothingButItsGrants(t *testing.T) {
	m := harness.Start(t)
	m.CommitAll(map[string]string{"src/file": "one"})
	m.MustCLI("trust")
	m.MustCLI("project", "set", "--agent=codex", "--permission-mode=full", "--setup=make")
	s := m.NewSession(codex, harness.Ask)
	s.Send(model.Step{Command: "touch file"})
	s.AwaitRequest()
	waiting := s.Send()
	remove := func(directory string) string {
		return expect.Reason(m.RemoveProject(m.Ctx, &pb.RemoveProjectRequest{Directory: directory}))
	}
	expect.Equal(t, "refusals", []string{remove(m.Project), remove(m.Path("src"))}, []string{"SESSION_BUSY", "PROJECT_NOT_FOUND"})
	s.Stop()
	s.AwaitEnd()
	files := func() string {
		return m.Run(m.Command(m.Ctx, "find", ".", "-type", "f", "-printf", "%p %s %T@\n")).Stdout
	}
	id, timeline, before := s.Get().GetProjectId(), s.Outline(), files()

	m.MustCLI("project", "remove", ".")
	m.MustCLI("project", "remove", "--yes", m.Project)
	expect.Equal(t, "projects", len(projects(t, m)), 0)
	expect.Equal(t, "files", files(), before)
	expect.Equal(t, "reading one", expect.Reason(m.ReadContent(m.Ctx, &pb.ReadContentRequest{ProjectDirectory: m.Project, Path: "src/file"})), "NOT_A_WORKTREE")
	expect.Equal(t, "trusting it", expect.Reason(m.TrustProject(m.Ctx, &pb.TrustProjectRequest{ProjectId: id, Trusted: true})), "PROJECT_NOT_FOUND")
	expect.Equal(t, "listed", []bool{strings.Contains(m.MustCLI("sessions"), s.ID[:8]), strings.Contains(m.MustCLI("sessions", "--archived"), s.ID[:8])}, []bool{false, true})
	expect.Equal(t, "the session", [][]string{s.Outline(), s.Queue()}, [][]string{timeline, {"QUEUED " + waiting}})

	m.Up()
	back := projects(t, m)[0]
	expect.Equal(t, "added again", []any{back.GetId(), back.GetTrust()}, []any{id, pb.Trust_TRUST_UNSPECIFIED})
	expect.Equal(t, "its settings", back.GetSettings(), &pb.ProjectSettings{Defaults: &pb.SessionDefaults{Agent: codex}, SetupCommand: "make"})
	s.Resume()
	s.AwaitSuccess()

	expect.Equal(t, "a project whose folder is gone", remove(renameProject(t, m, "elsewhere")), "")
	expect.Equal(t, "projects", len(projects(t, m)), 0)
}

func TestMoveToWhereAProjectWasRemovedTakesNoneOfItsSettings(t *testing.T) {
	m := harness.Start(t)
	former := filepath.Join(m.Root, "shop")
	m.Git("init", former)
	m.MustCLI("project", "--project", former, "set", "--agent=codex", "--setup=make deploy", "--wrapper=env STALE=1")
	m.MustCLI("project", "remove", former)
	expect.NoError(t, os.RemoveAll(former))
	m.MustCLI("trust")
	m.MustCLI("project", "set", "--agent=claude", "--setup=npm ci")
	before := projects(t, m)[0].GetSettings()

	m.MustCLI("project", "move", renameProject(t, m, "shop"), former)
	expect.Equal(t, "settings", projects(t, m)[0].GetSettings(), before)
}

func TestProjectMovesIntoAFolderOfItsOldName(t *testing.T) {
	m := harness.Start(t)
	s := m.NewSession(codex, harness.Ask)
	old := renameProject(t, m, "meanwhile")
	renameProject(t, m, "project/trees/main")
	for _, left := range []string{old + "/notes", old + "/trees/notes"} {
		m.Write(left, "")
		expect.Contains(t, left, m.CLI("project", "move", old, m.Project).Stderr, "is still there")
		expect.NoError(t, os.Remove(left))
	}

	m.MustCLI("project", "move", old, m.Project)
	expect.Equal(t, "the session's folder", s.Get().GetProjectDirectory(), m.Project)
}

func TestMessageToARemovedProjectSaysHowToBringItBack(t *testing.T) {
	m := harness.Start(t)
	s := m.NewSession(codex, harness.Ask)
	m.MustCLI("project", "remove", ".")
	s.Send()
	expect.Contains(t, "why it waits", s.AwaitRest().GetHoldReason(), "was removed", "`homebase project --project "+m.Project+"`")

	m.MustCLI("project", "--project", m.Project)
	s.Resume()
	s.AwaitSuccess()
}
