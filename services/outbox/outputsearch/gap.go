package outputsearch

import (
	"cmp"
	"context"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
)

// endsSearch reports whether a failure is the whole search's, rather than one output's.
func endsSearch(ctx context.Context, err error) bool {
	return ctx.Err() != nil || fault.Has(err, reason.SessionNotFound, reason.InvalidPageToken)
}

// gapOf says what the search of a command's output may have missed, given how it ended.
func gapOf(row *pb.Row, err error) (_ pb.OutputGap, notice string) {
	output := api.Readable(row)
	artifact := output.GetArtifact()
	switch {
	case fault.Has(err, reason.OutputPruned):
		return pb.OutputGap_OUTPUT_GAP_PRUNED, fault.From(err).Message
	case fault.Has(err, reason.GenerationGone):
		return pb.OutputGap_OUTPUT_GAP_RUNNING, "The agent was replacing this output with its final copy. Search again."
	case err != nil:
		return pb.OutputGap_OUTPUT_GAP_UNREADABLE, fault.From(err).Message
	case api.Unfinished(row):
		return pb.OutputGap_OUTPUT_GAP_RUNNING, "The command is still running."
	case artifact != nil && !artifact.GetComplete():
		return pb.OutputGap_OUTPUT_GAP_RUNNING, "The rest of this output is still being stored."
	case artifact.GetSourceIncomplete(), output.GetNotice() != "":
		return pb.OutputGap_OUTPUT_GAP_INCOMPLETE, cmp.Or(output.GetNotice(), "Some of this output may be missing.")
	default:
		return pb.OutputGap_OUTPUT_GAP_UNSPECIFIED, ""
	}
}
