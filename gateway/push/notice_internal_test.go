package push

import (
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

func TestSessionNotices(t *testing.T) {
	now, longAgo := timestamppb.Now(), timestamppb.New(time.Now().Add(-noticeLifetime))
	succeeded := &pb.RunEnd{Outcome: pb.RunOutcome_RUN_OUTCOME_SUCCEEDED}
	failed := &pb.RunEnd{Outcome: pb.RunOutcome_RUN_OUTCOME_FAILED}
	link := &pb.Request_Questionnaire{Questionnaire: &pb.Questionnaire{Elicitation: &pb.Elicitation{Server: "weather", Url: "https://example.com"}}}
	for _, test := range []struct {
		name    string
		session *pb.Session
		want    []string
	}{
		{"nothing has happened", &pb.Session{}, nil},
		{"a run has ended", &pb.Session{LastRunEnd: succeeded, LastRunEndedAt: now}, []string{"The agent is done."}},
		{"it did so long ago", &pb.Session{LastRunEnd: succeeded, LastRunEndedAt: longAgo}, nil},
		{"it ended in a terminal", &pb.Session{LastRunEnd: succeeded, LastRunEndedAt: now, ActiveAt: timestamppb.New(now.AsTime().Add(time.Second))}, nil},
		{"a message waits", &pb.Session{LastRunEnd: succeeded, LastRunEndedAt: now, QueuedCount: 1}, nil},
		{"a message is held", &pb.Session{LastRunEnd: failed, LastRunEndedAt: now, QueuedCount: 1, QueueHeld: true}, []string{"The run failed."}},
		{"the agent says so", &pb.Session{Notification: "Deployed.", NotifiedAt: now}, []string{"Deployed."}},
		{"a request waits", &pb.Session{PendingRequests: []*pb.Request{{}}}, []string{"The agent needs your approval."}},
		{"a server asks", &pb.Session{PendingRequests: []*pb.Request{{Subject: link}}}, []string{"The MCP server weather has a question."}},
	} {
		var bodies []string
		for _, n := range sessionNotices(test.session) {
			bodies = append(bodies, n.body)
		}
		expect.Equal(t, test.name, bodies, test.want)
	}
}

func TestTheLongestPayloadFitsARecord(t *testing.T) {
	// RFC 8188 adds a header with the sender's key, a delimiter and a tag.
	const overheadBytes = 86 + 1 + 16
	id, escaped := strings.Repeat("0", 36), strings.Repeat("<", 1000)
	payload, err := notice{id: id + "/notification@1800000000000000", sessionID: id, title: escaped, body: escaped}.payload()
	expect.NoError(t, err)
	expect.Equal(t, "it fits", len(payload)+overheadBytes <= recordBytes, true)
}
