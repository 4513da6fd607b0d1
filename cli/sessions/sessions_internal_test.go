package sessions

import (
	"fmt"
	"testing"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

func TestStopOutcome(t *testing.T) {
	running := &pb.Session{ActiveRun: new(pb.Run)}
	endedAs := func(outcome pb.RunOutcome, background ...string) *pb.Session {
		return &pb.Session{LastRunEndedAt: timestamppb.Now(), LastRunEnd: &pb.RunEnd{Outcome: outcome}, BackgroundRunIds: background}
	}
	for _, c := range []struct {
		stopped       bool
		before, after *pb.Session
		want          string
	}{
		{false, nil, nil, "Nothing is running."},
		{true, running, endedAs(pb.RunOutcome_RUN_OUTCOME_INTERRUPTED), "Stopped."},
		{true, running, endedAs(pb.RunOutcome_RUN_OUTCOME_SUCCEEDED), "The run ended before it could be stopped."},
		{true, nil, endedAs(pb.RunOutcome_RUN_OUTCOME_SUCCEEDED), "Stopped."},
		{true, running, endedAs(pb.RunOutcome_RUN_OUTCOME_INTERRUPTED, "run"), "Stopped. Earlier background work goes on; stop again to end that too."},
	} {
		expect.Equal(t, "outcome", stopOutcome(c.stopped, c.before, c.after), c.want)
	}
}

func TestPickRequest(t *testing.T) {
	two := []*pb.Request{{Id: "3f2a"}, {Id: "9c41"}}
	for _, c := range []struct {
		pending       []*pb.Request
		args          []string
		want, refusal string
	}{
		{pending: two[:1], want: "3f2a"},
		{pending: two, args: []string{"9"}, want: "9c41"},
		{pending: two, refusal: "Several requests"},
		{pending: two[:1], args: []string{""}, refusal: "No waiting request"},
		{refusal: "Nothing in this session"},
	} {
		request, err := pickRequest(c.pending, c.args)
		expect.Equal(t, "request", request.GetId(), c.want)
		expect.Contains(t, "refusal", fmt.Sprint(err), c.refusal)
	}
}

func TestConversationsShowAFolderOnlyIfOneHasAny(t *testing.T) {
	top := &pb.Conversation{Title: "Top"}
	below := &pb.Conversation{Title: "Below", Subfolder: "web"}
	lastColumns := func(conversations ...*pb.Conversation) (cells []string) {
		for _, row := range conversationTable(conversations) {
			cells = append(cells, row[4:]...)
		}
		return cells
	}
	expect.Equal(t, "at the top", lastColumns(top), []string{"TITLE", "Top"})
	expect.Equal(t, "below it", lastColumns(top, below), []string{"FOLDER", "TITLE", ".", "Top", "web", "Below"})
}
