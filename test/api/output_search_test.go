package api_test

import (
	"fmt"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/inprocess"
	"github.com/homebase/homebase/test/model"
)

func TestSearchingAllOfASessionsCommands(t *testing.T) {
	m := inprocess.Start(t)
	m.Write("first", "ok\n\x1b[33mwarning\x1b[0m: one\nwarning: two\nwarning: three\n")
	s, other := m.NewSession(codex, harness.Full), m.NewSession(codex, harness.Full)
	search := func(request *pb.SearchCommandsRequest) (found []string) {
		request.AppSessionId, request.Query = s.ID, "warning: "
		for more := true; more; more = request.GetPageToken() != "" {
			page, err := m.SearchCommands(m.Ctx, request)
			expect.NoError(t, err)
			for _, command := range page.GetCommands() {
				for _, match := range command.GetMatches() {
					found = append(found, fmt.Sprintf("%s, subagent %t, line %d: %s", command.GetCommandLine(), command.GetThreadId() != "", match.GetLineNumber(), match.GetText()))
				}
				if command.GetNotice() != "" {
					found = append(found, fmt.Sprint(command.GetCommandLine(), ": ", command.GetGap()))
				}
			}
			request.PageToken = page.GetNextPageToken()
		}
		return found
	}
	expect.Equal(t, "before any command", search(new(pb.SearchCommandsRequest)), nil)
	for reason, request := range map[string]*pb.SearchCommandsRequest{
		"INVALID_QUERY":      {AppSessionId: s.ID, Query: "(", Regex: true},
		"INVALID_PAGE_TOKEN": {AppSessionId: s.ID, Query: "a", PageToken: "made-up"},
		"SESSION_NOT_FOUND":  {AppSessionId: "absent", Query: "a"},
		"THREAD_NOT_FOUND":   {AppSessionId: s.ID, ThreadId: "absent", Query: "a"},
	} {
		expect.Equal(t, "reason", expect.Reason(m.SearchCommands(m.Ctx, request)), reason)
	}

	other.Play(model.Step{Command: "echo warning: elsewhere"})
	s.Play(model.Step{Command: "cat first"}, model.Step{Delegate: m.Model.Script(model.Step{Command: "echo warning: four"})}, model.Step{Command: "echo fine"})
	want := []string{
		"echo warning: four, subagent true, line 1: warning: four",
		"cat first, subagent false, line 2: warning: one",
		"cat first, subagent false, line 3: warning: two",
		"cat first, subagent false, line 4: warning: three",
	}
	for size := range int32(5) {
		expect.Equal(t, fmt.Sprint("in pages of ", size), search(&pb.SearchCommandsRequest{PageSize: size}), want)
	}
	expect.Equal(t, "one subagent's", search(&pb.SearchCommandsRequest{ThreadId: s.AwaitSubagent().ThreadID}), want[:1])

	_, err := m.PruneStorage(m.Ctx, &pb.PruneStorageRequest{Before: timestamppb.New(time.Now().Add(time.Hour))})
	expect.NoError(t, err)
	s.Send(model.Step{Command: harness.Gate("end")})
	s.AwaitRow("command(OPEN) " + harness.Gate("end"))
	expect.Equal(t, "what could not be searched", search(&pb.SearchCommandsRequest{PageSize: 2}), []string{
		harness.Gate("end") + ": OUTPUT_GAP_RUNNING",
		"echo fine: OUTPUT_GAP_PRUNED", "echo warning: four: OUTPUT_GAP_PRUNED", "cat first: OUTPUT_GAP_PRUNED",
	})
}
