package verdict

import (
	"slices"
	"strings"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/soak/record"
)

// ARunningTurnSurvives checks that each turn succeeded with every row and byte of its
// script, and that no streamed text had a hole. The promise leaves out a turn that its
// user stopped, whose agent, agentbridge or supervisor was killed, or whose mesh lost its
// files. It does not cover a disk that takes no writes either, but there only output may be lost.
func ARunningTurnSurvives(r *record.Record) Verdict {
	v := &Verdict{Promise: "A running turn survives", Unit: "turns"}
	for _, s := range r.Sessions {
		v.noHoles(s)
	}
	faults := append(slices.Clip(r.Faults), r.LastRestart)
	for _, s := range kept(r) {
		otherAgent := map[pb.Agent]string{pb.Agent_AGENT_CODEX: "claude", pb.Agent_AGENT_CLAUDE: "codex"}[s.Agent]
		fatal := func(f record.Fault) bool { return f.EndsRuns() && (f.Provoked || f.Victim != otherAgent) }
		for _, run := range runsOf(s) {
			if len(run.messages) == 0 || len(run.ends) == 0 || s.Stopped[run.id] || !run.succeeded() && run.met(faults, fatal) {
				continue
			}
			v.Checked++
			switch {
			case !run.succeeded():
				v.breach("run %s of %s ended with %v", run.id, s.Title, run.ends[0])
			case len(run.messages) > 1:
				// A steer cuts short the script before it.
				if said := texts(run); len(said) == 0 || said[len(said)-1] != run.messages[len(run.messages)-1].Reply {
					v.breach("run %s of %s lacks the reply to its last steer", run.id, s.Title)
				}
			default:
				full := run.met(faults, func(f record.Fault) bool { return f.Kind == record.Fill || f.Kind == record.Protect })
				v.wholeScript(s, run, full || run.met(faults, fatal))
			}
		}
	}
	return v.done()
}

func texts(run *run) (said []string) {
	for _, row := range run.rows {
		if row.GetAgentMessage() != nil && row.GetState() == pb.RowState_ROW_STATE_COMPLETED {
			said = append(said, row.GetAgentMessage().GetText())
		}
	}
	return said
}

func (v *Verdict) wholeScript(s *record.Session, run *run, mayLoseOutput bool) {
	m := run.messages[0]
	want := []string{m.Reply}
	if m.Command != nil {
		want = []string{m.Preface, m.Reply}
	}
	if !slices.Equal(texts(run), want) {
		v.breach("run %s of %s said %q, not %q", run.id, s.Title, texts(run), want)
	}
	if m.Command == nil || s.Asks && !m.Command.Allowed {
		return
	}
	commands := slices.DeleteFunc(slices.Clone(run.rows), func(row *pb.Row) bool { return row.GetCommand() == nil })
	if len(commands) != 1 {
		v.breach("run %s of %s has %d rows for its command", run.id, s.Title, len(commands))
		return
	}
	// Where Claude's own account is all there is, that lacks the last newline.
	row, printed := commands[0], strings.TrimSpace(m.Command.Output(record.Pieces))
	if stored := strings.TrimSpace(s.Outputs[row.GetId()]); !mayLoseOutput && (row.GetState() != pb.RowState_ROW_STATE_COMPLETED || stored != printed) {
		v.breach("%s in %s is %s with %d of %d bytes", m.Command.Line(), s.Title, row.GetState(), len(stored), len(printed))
	}
}

// noHoles looks at text while it streams, since a finished message is stored whole.
func (v *Verdict) noHoles(s *record.Session) {
	for _, view := range s.Views {
		for _, draft := range view.Drafts {
			if !slices.ContainsFunc(s.Messages, func(m *record.Message) bool {
				return strings.HasPrefix(m.Reply, draft) || strings.HasPrefix(m.Preface, draft)
			}) {
				v.breach("a watcher of %s saw %q, which the model never said", s.Title, draft)
			}
		}
	}
}
