package history

import (
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/outbox/timeline"
	"github.com/homebase/homebase/test/expect"
)

func TestLastEnding(t *testing.T) {
	for steps, want := range map[string]string{
		"prompt reply1":                           "reply1",
		"prompt end1 prompt command reply2":       "reply2",
		"prompt reply1 prompt reply2 end2":        "end2",
		"prompt end1 reply1":                      "end1",
		"prompt end1 prompt notice":               "end1",
		"prompt end1 prompt command":              "end1",
		"prompt end1 prompt reply2 command":       "end1",
		"prompt reply1 notice background":         "reply1",
		"prompt end1 prompt command subagentSays": "end1",
		"prompt command":                          "",
	} {
		var rows []timeline.Row
		runID := ""
		for i, step := range strings.Fields(steps) {
			row := timeline.Row{Row: &pb.Row{Id: step, State: pb.RowState_ROW_STATE_COMPLETED, CreatedAt: timestamppb.New(time.Unix(int64(i+1), 0))}}
			switch strings.TrimRight(step, "12") {
			case "prompt":
				runID += "+"
			case "reply":
				row.Body = &pb.Row_AgentMessage{AgentMessage: new(pb.AgentMessage)}
			case "subagentSays":
				row.Body, row.ThreadID = &pb.Row_AgentMessage{AgentMessage: new(pb.AgentMessage)}, "subagent"
			case "end":
				row.Body = &pb.Row_RunEnd{RunEnd: new(pb.RunEnd)}
			case "notice":
				row.Body = &pb.Row_Notice{Notice: new(pb.Notice)}
			case "background":
				row.CreatedAt = rows[0].GetCreatedAt()
			}
			row.RunId = runID
			rows = append(rows, row)
		}
		expect.Equal(t, steps, lastEnding(rows).GetId(), want)
	}
}
