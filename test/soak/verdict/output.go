package verdict

import (
	"slices"
	"strings"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/soak/record"
)

// OutputIsHonest checks that an output is as long as its row says, and that one which
// is not marked incomplete is exactly what the command printed: all of it if the command
// ran to its end, and otherwise at least what the command's ledger says.
func OutputIsHonest(r *record.Record) Verdict {
	v := &Verdict{Promise: "Output is honest", Unit: "outputs"}
	for _, s := range kept(r) {
		for _, row := range s.Rows {
			artifact, command := api.Output(row).GetArtifact(), commandOf(s, row)
			if artifact == nil || command == nil {
				continue
			}
			v.Checked++
			stored, surely := s.Outputs[row.GetId()], command.Output(r.Traces[command.Tag].Pieces)
			switch {
			case int64(len(stored)) != artifact.GetByteLength():
				v.breach("%s in %s should have %d bytes, and %d can be read", command.Line(), s.Title, artifact.GetByteLength(), len(stored))
			case artifact.GetSourceIncomplete():
			case r.Traces[command.Tag].Starts == 0 && sandboxLostFolder(r, s, row):
			case !strings.HasPrefix(command.Output(record.Pieces), stored):
				v.breach("%s in %s passes for whole, with bytes that it never printed: %.80q", command.Line(), s.Title, stored)
			case len(stored) < len(surely):
				v.breach("%s in %s passes for whole with %d of %d bytes", command.Line(), s.Title, len(stored), len(surely))
			}
		}
	}
	return v.done()
}

// sandboxLostFolder reports whether a fault moved a folder away while Codex's sandbox was
// mounting it. The command then fails unstarted, and the sandbox's one line is its true output.
func sandboxLostFolder(r *record.Record, s *record.Session, row *pb.Row) bool {
	line, rest, ended := strings.Cut(s.Outputs[row.GetId()], "\n")
	if row.GetState() != pb.RowState_ROW_STATE_FAILED || !strings.HasPrefix(line, "bwrap: ") || !ended || rest != "" {
		return false
	}
	return slices.ContainsFunc(runsOf(s), func(run *run) bool {
		return run.id == row.GetRunId() && run.met(r.Faults, func(f record.Fault) bool { return f.Kind == record.Remove })
	})
}
