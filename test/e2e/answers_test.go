package e2e_test

import (
	"testing"

	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestLateAnswersAtATerminal(t *testing.T) {
	m := harness.Start(t)
	s := m.NewSession(codex, harness.Ask)
	s.Send(model.Step{Command: "touch file"})
	s.AwaitRequest()
	approve := openTerminal(t, m.Homebase(m.Ctx, "approve", s.ID))
	approve.expect("Allow?", "")
	s.Answer(harness.Allow)
	approve.expect("", "n\n")
	expect.Equal(t, "exit status", approve.exitStatus(), 6)
	expect.Contains(t, "the screen", approve.text(), "Allowed.", "Another answer came first")
	expect.Lacks(t, "the screen", approve.text(), "Denied.")
}

// The store goes on showing such a request as open.
func TestLateAnswersOnAFullDisk(t *testing.T) {
	m := harness.Start(t)
	answered, stopped := m.NewSession(codex, harness.Ask), m.NewSession(codex, harness.Ask)
	run := openTerminal(t, m.Homebase(m.Ctx, "run", "--session", answered.ID, m.Model.Script(model.Step{Command: "touch one"})))
	stopped.Send(model.Step{Command: "touch two"})
	run.expect("Allow?", "")
	stopped.AwaitRequest()

	free := m.FillDisk("outbox")
	expect.Equal(t, "the first answer", m.MustCLI("approve", answered.ID), "Allowed.\n")
	run.expect("", "n\n")
	late := m.CLI("approve", "--deny", answered.ID)
	expect.Equal(t, "a later one", []any{late.Stdout, late.Status}, []any{"Allowed.\n", 6})
	run.expect("Allowed. Another answer came first", "")

	stopped.Stop()
	expired := m.CLI("approve", stopped.ID)
	expect.Equal(t, "after a stop", []any{expired.Stdout, expired.Status}, []any{"Expired.\n", 6})

	free()
	expect.Equal(t, "run's exit status", run.exitStatus(), 0)
	expect.Equal(t, "files", []bool{m.Exists("one"), m.Exists("two")}, []bool{true, false})
}
