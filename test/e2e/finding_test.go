package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestKeepingSessionsInOrder(t *testing.T) {
	m := harness.Start(t)
	s, other := m.NewSession(codex, harness.Ask), m.NewSession(codex, harness.Ask)
	id, otherID := s.ID[:8], other.ID[:8]
	board := openTerminal(t, m.Homebase(m.Ctx, "sessions", "--watch"))
	board.expect(id, "")

	s.Submit("\n  Tidy \x1b[2Jthe attic\r\n" + m.Model.Script(model.Step{Command: "touch file"}))
	board.expect(`waiting   Tidy \x1b[2Jthe attic`+"\x1b[0m", "")
	s.Answer(harness.Allow)
	board.expect("idle", "")
	expect.Lacks(t, "search", m.MustCLI("search", "attic"), "\x1b")

	m.MustCLI("rename", id, "Spring", "cleaning")
	board.expect("Spring cleaning", "")
	m.MustCLI("archive", id)
	board.expect("archived", "")
	expect.Lacks(t, "sessions", m.MustCLI("sessions"), id)
	archived := m.MustCLI("sessions", "--archived")
	expect.Contains(t, "archived sessions", archived, id, "Spring cleaning")
	expect.Lacks(t, "archived sessions", archived, otherID)
	expect.Contains(t, "search in the archive", m.MustCLI("search", "attic"), id+"  Spring cleaning")
	expect.Equal(t, "search for a title in the archive", m.MustCLI("search", "clean"), id+"  Spring cleaning\n")
	m.MustCLI("archive", "--undo", id)
	board.expect("idle      Spring cleaning", "")

	m.MustCLI("archive", id)
	m.Crash("outbox")
	s.Play()
	expect.Contains(t, "sessions after a new message", m.MustCLI("sessions"), "Spring cleaning")

	asked := openTerminal(t, m.Homebase(m.Ctx, "delete", id))
	asked.expect("Delete “Spring cleaning” for good? [y]es, [n]o:", "n\n")
	expect.Equal(t, "a deletion that was declined", []any{asked.exitStatus(), s.Get().GetId()}, []any{130, s.ID})
	m.MustCLI("delete", id)
	board.expect("  deleted", "\x03")
	expect.Equal(t, "the board after Ctrl-C", board.exitStatus(), 0)
	expect.Equal(t, "lines about the other session", strings.Count(board.text(), otherID), 1)
	expect.Equal(t, "search after the deletion", m.MustCLI("search", "attic"), "")
}

func TestExportJoinsItsPages(t *testing.T) {
	m := harness.Start(t)
	s := m.NewSession(codex, harness.Full)
	var steps []model.Step
	for i := range 3 {
		steps = append(steps, model.Step{Preface: fmt.Sprint("part", i, strings.Repeat("x", 800<<10)), Command: fmt.Sprint("echo unseen$((1+1)); exit ", i)})
	}
	prompt := s.Play(append(steps, model.Step{Text: "The end."})...)

	first, err := m.ExportSession(m.Ctx, &pb.ExportSessionRequest{AppSessionId: s.ID})
	expect.NoError(t, err)
	expect.Lacks(t, "the first page", first.GetMarkdown(), "The end.")

	want := []string{"## You", "> " + prompt, "## Codex"}
	for i, step := range steps {
		want = append(want, step.Preface, "```sh\n"+step.Command+"\n```")
		if i > 0 {
			want = append(want, fmt.Sprintf("*Exit code %d*", i))
		}
	}
	exported := m.MustCLI("export", s.ID[:8])
	head, whole := strings.CutSuffix(exported, strings.Join(want, "\n\n")+"\n\nThe end.\n\n")
	expect.Equal(t, "it ends with every row, once", whole, true)
	expect.Contains(t, "its head", head, "# "+prompt+"\n\nCodex in ")
	expect.Equal(t, "JSON has the same", harness.Decode(t, m.MustCLI("export", "--json", s.ID))["markdown"] == exported, true)
}
