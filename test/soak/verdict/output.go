package verdict

import (
	"strings"

	"github.com/homebase/homebase/api"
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
			case !strings.HasPrefix(command.Output(record.Pieces), stored):
				v.breach("%s in %s passes for whole, with bytes that it never printed: %.80q", command.Line(), s.Title, stored)
			case len(stored) < len(surely):
				v.breach("%s in %s passes for whole with %d of %d bytes", command.Line(), s.Title, len(stored), len(surely))
			}
		}
	}
	return v.done()
}
