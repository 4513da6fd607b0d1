package e2e_test

import (
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func answerRequest(t *testing.T, m *harness.Mesh, s *harness.Session, request *pb.Request, decision pb.Decision, answers map[string]string) *pb.RespondResponse {
	t.Helper()
	result, err := m.Respond(m.Ctx, &pb.RespondRequest{AppSessionId: s.ID, RequestId: request.GetId(), Decision: decision, Answers: answers})
	expect.NoError(t, err)
	return result
}

func TestRespondReturnsTheAnswerThatWon(t *testing.T) {
	m := harness.Start(t)
	s := m.NewSession(codex, harness.Ask)
	s.Send(model.Step{Command: "touch one"}, model.Step{Question: "Which colour?", Choices: []string{"Red", "Blue"}}, model.Step{Command: "touch two"})

	command := s.AwaitRequest()
	allowed := &pb.RespondResponse{Decision: harness.Allow}
	expect.Equal(t, "the first", answerRequest(t, m, s, command, harness.Allow, nil), allowed)
	expect.Equal(t, "its repeat", answerRequest(t, m, s, command, harness.Allow, nil), allowed)
	expect.Equal(t, "another", answerRequest(t, m, s, command, harness.Deny, nil), &pb.RespondResponse{Decision: harness.Allow, Overruled: true})

	question := s.AwaitRequest()
	id := question.GetQuestionnaire().GetQuestions()[0].GetId()
	red := map[string]string{id: "Red"}
	expect.Equal(t, "red", answerRequest(t, m, s, question, harness.Allow, red), &pb.RespondResponse{Decision: harness.Allow, Answers: red})
	expect.Equal(t, "blue", answerRequest(t, m, s, question, harness.Allow, map[string]string{id: "Blue"}),
		&pb.RespondResponse{Decision: harness.Allow, Answers: red, Overruled: true})

	stopped := s.AwaitRequest()
	s.Stop()
	expect.Equal(t, "after a stop", answerRequest(t, m, s, stopped, harness.Allow, nil), &pb.RespondResponse{Expired: true, Overruled: true})

	other := &pb.RespondRequest{AppSessionId: s.ID, RequestId: s.Rows()[0].GetId(), Decision: harness.Allow}
	expect.Equal(t, "a row that is no request", expect.Reason(m.Respond(m.Ctx, other)), "REQUEST_NOT_FOUND")
}

func TestLateAnswersAtATerminal(t *testing.T) {
	m := harness.Start(t)
	s := m.NewSession(codex, harness.Ask)
	s.Send(model.Step{Command: "touch file"})
	s.AwaitRequest()
	approve := openTerminal(t, m.Homebase(m.Ctx, "approve", s.ID))
	approve.expect("Allow?", "")
	s.Answer(harness.Allow)
	approve.expect("", "n\n")
	expect.Equal(t, "exit status", approve.exitStatus(), 6)
	expect.Contains(t, "the screen", approve.text(), "Allowed.", "Another answer came first")
	expect.Lacks(t, "the screen", approve.text(), "Denied.")
}

// The store goes on showing such a request as open.
func TestLateAnswersOnAFullDisk(t *testing.T) {
	m := harness.Start(t)
	answered, stopped := m.NewSession(codex, harness.Ask), m.NewSession(codex, harness.Ask)
	run := openTerminal(t, m.Homebase(m.Ctx, "run", "--session", answered.ID, m.Model.Script(model.Step{Command: "touch one"})))
	stopped.Send(model.Step{Command: "touch two"})
	run.expect("Allow?", "")
	stopped.AwaitRequest()

	free := m.FillDisk("outbox")
	expect.Equal(t, "the first answer", m.MustCLI("approve", answered.ID), "Allowed.\n")
	run.expect("", "n\n")
	late := m.CLI("approve", "--deny", answered.ID)
	expect.Equal(t, "a later one", []any{late.Stdout, late.Status}, []any{"Allowed.\n", 6})
	run.expect("Allowed. Another answer came first", "")

	stopped.Stop()
	expired := m.CLI("approve", stopped.ID)
	expect.Equal(t, "after a stop", []any{expired.Stdout, expired.Status}, []any{"Expired.\n", 6})

	free()
	expect.Equal(t, "run's exit status", run.exitStatus(), 0)
	expect.Equal(t, "files", []bool{m.Exists("one"), m.Exists("two")}, []bool{true, false})
}
