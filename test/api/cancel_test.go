package api_test

import (
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/inprocess"
	"github.com/homebase/homebase/test/model"
)

func TestCancellingAnApprovalDeniesIt(t *testing.T) {
	m := inprocess.Start(t)
	s := m.NewSession(codex, harness.Ask)
	s.Send(model.Step{Command: "touch file"})
	cancel := &pb.RespondRequest{AppSessionId: s.ID, RequestId: s.AwaitRequest().GetId(), Decision: pb.Decision_DECISION_CANCEL}
	for _, attempt := range []string{"the result", "that of a repeat"} {
		response, err := m.Respond(m.Ctx, cancel)
		expect.NoError(t, err)
		expect.Equal(t, attempt, response, &pb.RespondResponse{Decision: harness.Deny})
	}
	s.AwaitSuccess()
	expect.Equal(t, "the file", m.Exists("file"), false)
}
