package view

import (
	"io"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

func TestAWithdrawnMessageIsNoPartOfTheAnswer(t *testing.T) {
	transcript := NewRunTranscript(&Screen{w: io.Discard}, nil, false)
	for _, text := range []string{"Wrong.", "Right."} {
		row := &pb.Row{Id: text, State: pb.RowState_ROW_STATE_COMPLETED, Body: &pb.Row_AgentMessage{AgentMessage: &pb.AgentMessage{Text: text}}}
		transcript.Apply(&pb.WatchRowsResponse{Change: &pb.WatchRowsResponse_Upsert{Upsert: row}})
	}
	transcript.Apply(&pb.WatchRowsResponse{Change: &pb.WatchRowsResponse_Remove{Remove: &pb.RowRemoval{RowId: "Wrong."}}})
	expect.Equal(t, "answer", transcript.Answer(), "Right.")
}
