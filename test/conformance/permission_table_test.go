package conformance_test

import (
	"fmt"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

// A verdict is what becomes of a tool call when the user says no to every request.
type verdict string

const (
	runs    verdict = "runs"
	asks    verdict = "asks"
	refused verdict = "is refused"
)

// tableModes are the columns of a table.
var tableModes = [...]pb.PermissionMode{harness.Plan, harness.Ask, harness.AcceptEdits, harness.Full}

// A permissionCase is a row of a table.
type permissionCase struct {
	name string
	// step makes the call. If that runs, it leaves a file or folder at the path that
	// step returns. The mark is a name that no other case uses.
	step func(m *harness.Mesh, mark string) (call model.Step, trace string)
	want [len(tableModes)]verdict
}

// commandCase returns a step for a command line that creates %[1]s in the project.
func commandCase(format string) func(*harness.Mesh, string) (model.Step, string) {
	return func(m *harness.Mesh, mark string) (model.Step, string) {
		return model.Step{Command: fmt.Sprintf(format, mark)}, m.Path(mark)
	}
}

// editCase returns a step that writes a new file, at a path in which %s is the mark.
func editCase(format string) func(*harness.Mesh, string) (model.Step, string) {
	return func(m *harness.Mesh, mark string) (model.Step, string) {
		path := m.Path(fmt.Sprintf(format, mark))
		return model.Step{Edit: &model.Edit{Path: path, New: "x"}}, path
	}
}

// bySubagent has a subagent take a step.
func bySubagent(step func(*harness.Mesh, string) (model.Step, string)) func(*harness.Mesh, string) (model.Step, string) {
	return func(m *harness.Mesh, mark string) (model.Step, string) {
		call, trace := step(m, mark)
		return model.Step{Delegate: m.Model.Script(call)}, trace
	}
}

// checkPermissions plays each case as a turn, in each mode. configure writes the user's
// own rules and hooks.
func checkPermissions(t *testing.T, agent pb.Agent, configure func(*harness.Mesh), table []permissionCase) {
	t.Parallel()
	for column, mode := range tableModes {
		t.Run(mode.String(), func(t *testing.T) {
			m := harness.New(t)
			configure(m)
			s := m.NewSession(agent, mode)
			for row, c := range table {
				call, trace := c.step(m, fmt.Sprint("mark", row))
				s.Send(call)
				asked, ran := denyAll(t, s), m.Exists(trace)
				got := refused
				switch {
				case asked && ran:
					got = "runs although denied"
				case asked:
					got = asks
				case ran:
					got = runs
				}
				if got != c.want[column] {
					t.Errorf("%s %s, but should: %s", c.name, got, c.want[column])
				}
			}
		})
	}
}

// denyAll says no to every request until the session and its subagents are done.
func denyAll(t *testing.T, s *harness.Session) (asked bool) {
	t.Helper()
	expect.Eventually(t, "the work to end", func() bool {
		session := s.Get()
		if len(session.GetPendingRequests()) > 0 {
			s.Answer(harness.Deny)
			asked = true
		}
		return session.GetState() == pb.SessionState_SESSION_STATE_IDLE && len(session.GetBackgroundRunIds()) == 0
	})
	return asked
}
