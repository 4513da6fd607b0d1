package journal_test

import (
	"strings"
	"testing"

	"github.com/homebase/homebase/agentbridge/journal"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

func TestEveryEventCanBeSent(t *testing.T) {
	pass := func(request *pb.Request) *pb.Row {
		j := journal.New(1)
		j.Append(&pb.Event{Kind: &pb.Event_Upsert{Upsert: &pb.Row{Body: &pb.Row_Request{Request: request}}}})
		batch, err := j.Next(t.Context())
		expect.NoError(t, err)
		return batch[0].GetUpsert()
	}
	saying := func(text string) *pb.Request {
		return &pb.Request{
			AlwaysRules: []string{text}, Answers: map[string]string{"1": text},
			Subject: &pb.Request_FileChange{FileChange: &pb.FileChange{Files: []*pb.FileDiff{{Path: text}}}},
		}
	}
	expect.Equal(t, "text that is not UTF-8", pass(saying("caf\xe9")).GetRequest(), saying("caf\uFFFD"))
	expect.Contains(t, "more than gRPC carries", pass(&pb.Request{Reason: strings.Repeat("x", 32<<20)}).GetNotice().GetText(), "too large")
}
