package conformance_test

import (
	"os"
	"path/filepath"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestConversationsGoOnInAProjectThatHasMoved(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		first := m.PlayInTerminal(agent, "", model.Step{Command: "printf 'an %s' otter"})
		m.Up()
		s := m.Import(agent, m.Importable()[0].GetThreadId())
		s.Update(&pb.UpdateSessionRequest{PermissionMode: harness.AcceptEdits.Enum()})
		second := s.Play()
		left := m.PlayInTerminal(agent, "")

		old := m.Project
		m.Project = filepath.Join(m.Root, "renamed")
		expect.NoError(t, os.Rename(old, m.Project))
		m.MustCLI("project", "move", old, m.Project)

		expect.Equal(t, "imported output", s.Output(s.Commands()[0]), "an otter")
		s.Play(model.Step{Edit: &model.Edit{Path: m.Path("notes"), New: "new"}}, model.Step{Command: "pwd"})
		expect.Contains(t, "the history", lastRequest(m), first, second)
		expect.Contains(t, "the folder", s.Output(s.AwaitOutput(harness.Complete)), m.Project+"\n")
		expect.Equal(t, "the old folder is back", m.Exists(old), false)

		listed := m.Importable()
		expect.Equal(t, "what was never imported", []any{len(listed), listed[0].GetTitle()}, []any{1, left})
		expect.Contains(t, "importing it", m.Import(agent, listed[0].GetThreadId()).Outline()[0], left)

		handed, err := m.HandOver(m.Ctx, &pb.HandOverRequest{AppSessionId: s.ID})
		expect.NoError(t, err)
		expect.Equal(t, "the terminal's folder", handed.GetLaunch().GetDirectory(), m.Project)
		third := m.PlayInTerminal(agent, s.Get().GetAgentThreadId())
		_, err = m.TakeBack(m.Ctx, &pb.TakeBackRequest{AppSessionId: s.ID})
		expect.NoError(t, err)
		s.AwaitRow("user " + third)
	})
}
