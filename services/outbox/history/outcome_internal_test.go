package history

import (
	"strconv"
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
				runID = strconv.Itoa(i)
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

func TestSupersedes(t *testing.T) {
	ended := time.Unix(100, int64(time.Second/2))
	limited := &pb.Session{LastRunEndedAt: timestamppb.New(ended), LastRunEnd: &pb.RunEnd{ResetsAt: timestamppb.New(time.Unix(200, 0))}}
	succeeded, failed := &pb.RunEnd{Outcome: pb.RunOutcome_RUN_OUTCOME_SUCCEEDED}, &pb.RunEnd{Outcome: pb.RunOutcome_RUN_OUTCOME_FAILED}
	for _, test := range []struct {
		name    string
		end     *pb.RunEnd
		at      int64
		session *pb.Session
		want    bool
	}{
		{"the first", failed, 50, new(pb.Session), true},
		{"an earlier one", succeeded, 99, limited, false},
		{"one in the same second", succeeded, 100, limited, true},
		{"a failure during a limit", failed, 150, limited, false},
		{"one after its reset", failed, 250, limited, true},
	} {
		expect.Equal(t, test.name, supersedes(test.end, time.Unix(test.at, 0), test.session), test.want)
	}
}
