package outputsearch

import (
	"testing"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/test/expect"
)

func TestGapOf(t *testing.T) {
	const open, done = pb.RowState_ROW_STATE_OPEN, pb.RowState_ROW_STATE_COMPLETED
	whole := api.Pointer(&pb.Artifact{Complete: true})
	saved := func(complete bool) *pb.CommandOutput {
		return &pb.CommandOutput{Source: &pb.CommandOutput_ProtocolOutput{ProtocolOutput: &pb.ProtocolOutput{CapturedComplete: complete}}}
	}
	for _, c := range []struct {
		name   string
		state  pb.RowState
		output *pb.CommandOutput
		notice string
		err    error
		want   string
	}{
		{"whole", done, whole, "", nil, "UNSPECIFIED"},
		{"denied", pb.RowState_ROW_STATE_DENIED, nil, "", nil, "UNSPECIFIED"},
		{"imported whole", done, saved(true), "", nil, "UNSPECIFIED"},
		{"silent so far", open, nil, "", nil, "RUNNING"},
		{"being stored", done, api.Pointer(new(pb.Artifact)), "", nil, "RUNNING"},
		{"being replaced", done, whole, "", fault.Conflict.Because(reason.GenerationGone, "Gone."), "RUNNING"},
		{"cut by the agent", done, api.Pointer(&pb.Artifact{Complete: true, SourceIncomplete: true}), "", nil, "INCOMPLETE"},
		{"imported in part", done, saved(false), "", nil, "INCOMPLETE"},
		{"never stored", done, nil, api.OutputUnavailable, nil, "INCOMPLETE"},
		{"pruned", done, whole, "", fault.NotFound.Because(reason.OutputPruned, "Pruned."), "PRUNED"},
		{"damaged", done, whole, "", fault.Internal.Because(reason.OutputDamaged, "Damaged."), "UNREADABLE"},
	} {
		row := &pb.Row{State: c.state, Body: &pb.Row_Command{Command: &pb.Command{CommandOutput: c.output, OutputNotice: c.notice}}}
		gap, notice := gapOf(row, c.err)
		expect.Equal(t, c.name, gap.String(), "OUTPUT_GAP_"+c.want)
		expect.Equal(t, c.name+" has a notice", notice != "", c.want != "UNSPECIFIED")
	}
}
