package e2e_test

import (
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestNoWayOfPrintingSkipsAConfirmation(t *testing.T) {
	m := harness.Start(t)
	s := m.NewSession(codex, harness.Full)
	s.Play(model.Step{Command: "echo kept"})
	asking := m.NewSession(claude, harness.Ask)
	typed := func(line string) *terminal {
		return openTerminal(t, m.Command(m.Ctx, "sh", "-c", `"$0" `+line, m.Binary))
	}

	for _, printing := range []string{" --json", " >/dev/null 2>&1"} {
		for _, command := range []string{"prune", "delete " + s.ID} {
			term := typed(command + printing)
			term.expect("[y]es, [n]o:", "n\n")
			expect.Equal(t, command+printing, term.exitStatus(), 130)
			expect.Equal(t, "the output", m.MustCLI("output", s.ID), "kept\n")
		}

		asking.Send(model.Step{Command: "touch unwanted"})
		asking.AwaitRequest()
		term := typed("approve " + asking.ID + printing)
		term.expect("touch unwanted", "")
		term.expect("Allow?", "n\n")
		expect.Equal(t, "approve"+printing, term.exitStatus(), 0)
		asking.AwaitRest()
		expect.Equal(t, "the denied command ran", m.Exists("unwanted"), false)
	}

	term := typed("delete --json " + s.ID + " >deleted.json")
	term.expect("for good?", "y\n")
	expect.Equal(t, "a confirmed deletion", term.exitStatus(), 0)
	harness.Decode(t, m.Read("deleted.json"))
	expect.Equal(t, "afterwards", expect.Reason(m.GetSession(m.Ctx, &pb.GetSessionRequest{AppSessionId: s.ID})), "SESSION_NOT_FOUND")
	expect.Equal(t, "with --yes", typed("delete --json --yes "+asking.ID).exitStatus(), 0)
}
