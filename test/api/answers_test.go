package api_test

import (
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/inprocess"
	"github.com/homebase/homebase/test/model"
)

func TestAnAnswerThatDoesNotFitLeavesTheRequestOpen(t *testing.T) {
	m := inprocess.Start(t)
	s, other := m.NewSession(codex, harness.Ask), m.NewSession(codex, harness.Ask)
	s.Send(model.Step{Question: "Which?"})
	request := s.AwaitRequest()
	id := request.GetQuestionnaire().GetQuestions()[0].GetId()
	for name, c := range map[string]struct {
		session  *harness.Session
		decision pb.Decision
		answers  map[string]string
		want     string
	}{
		"no answers":      {s, harness.Allow, nil, "INVALID_ANSWERS"},
		"a blank one":     {s, harness.Allow, map[string]string{id: " "}, "INVALID_ANSWERS"},
		"one too many":    {s, harness.Allow, map[string]string{id: "a", "other": "b"}, "INVALID_ANSWERS"},
		"no decision":     {s, 0, map[string]string{id: "a"}, "INVALID_PARAMETERS"},
		"another session": {other, harness.Deny, nil, "REQUEST_NOT_FOUND"},
	} {
		response := &pb.RespondRequest{AppSessionId: c.session.ID, RequestId: request.GetId(), Decision: c.decision, Answers: c.answers}
		expect.Equal(t, name, expect.Reason(m.Respond(m.Ctx, response)), c.want)
	}
	m.Restart("outbox")
	waiting := s.Get()
	expect.Equal(t, "state", waiting.GetState(), pb.SessionState_SESSION_STATE_WAITING)
	expect.Equal(t, "requests", waiting.GetPendingRequests(), []*pb.Request{request})
	s.Answer(harness.Deny)
	s.AwaitSuccess()
}

func TestOnlyAlwaysIsRememberedAndOnlyInItsSession(t *testing.T) {
	m := inprocess.Start(t)
	s := m.NewSession(codex, harness.Ask)
	s.Send(model.Step{Command: "mkdir denied"}, model.Step{Command: "echo once"}, model.Step{Command: "touch always"})
	s.Answer(harness.Deny)
	s.Answer(harness.Allow)
	rules := s.Answer(harness.Always).GetAlwaysRules()
	s.AwaitSuccess()
	expect.Equal(t, "rules", s.Get().GetAllowedRules(), rules)
	s.Play(model.Step{Command: "touch unasked"})
	expect.Equal(t, "files", []bool{m.Exists("denied"), m.Exists("always"), m.Exists("unasked")}, []bool{false, true, true})

	other := m.NewSession(codex, harness.Ask)
	other.Send(model.Step{Command: "touch elsewhere"})
	other.AwaitRequest()
}

func TestOnlyAnApprovedPlanEndsPlanMode(t *testing.T) {
	m := inprocess.Start(t)
	for decision, want := range map[pb.Decision]pb.PermissionMode{harness.Deny: harness.Plan, harness.Allow: harness.Ask} {
		s := m.NewSession(codex, harness.Plan)
		s.Send(model.Step{Plan: "Rest."})
		s.Answer(decision)
		s.AwaitSuccess()
		expect.Equal(t, "the mode after "+decision.String(), s.Get().GetPermissionMode(), want)
	}
}

func TestASubagentsRequestReachesTheSessionAfterItsRun(t *testing.T) {
	m := inprocess.Start(t)
	s := m.NewSession(codex, harness.Ask)
	release := make(chan struct{})
	s.Play(model.Step{Delegate: m.Model.Script(model.Step{Command: "touch file", Hold: release}), Background: true})
	close(release)
	s.AwaitRow("request(OPEN)")
	expect.Equal(t, "who asks", s.Answer(harness.Allow).GetThreadId(), s.AwaitSubagent().ThreadID)
	s.AwaitRow("subagent Done.")
	expect.Equal(t, "it ran", m.Exists("file"), true)
}

func TestInterruptingNamesOneRun(t *testing.T) {
	m := inprocess.Start(t)
	s, other := m.NewSession(codex, harness.Ask), m.NewSession(codex, harness.Ask)
	s.Play()
	_, release := occupy(s)
	interrupt := func(s *harness.Session, runID string) string {
		return expect.Reason(m.Interrupt(m.Ctx, &pb.InterruptRequest{AppSessionId: s.ID, RunId: runID}))
	}
	expect.Equal(t, "one that has ended", interrupt(s, s.Rows()[0].GetRunId()), "")
	expect.Equal(t, "an unknown one", interrupt(s, "unknown"), "RUN_NOT_FOUND")
	expect.Equal(t, "through another session", interrupt(other, s.Get().GetActiveRun().GetId()), "RUN_NOT_FOUND")
	release()
	s.AwaitSuccess()
}

func TestALoweredModeEndsOnlyARunThatCannotSwitch(t *testing.T) {
	m := inprocess.Start(t)
	lower := func(s *harness.Session, keepWork bool) string {
		return expect.Reason(m.UpdateSession(m.Ctx, &pb.UpdateSessionRequest{AppSessionId: s.ID, PermissionMode: harness.Ask.Enum(), KeepWork: keepWork}))
	}
	fixed := m.NewSession(codex, harness.Full)
	occupy(fixed)
	expect.Equal(t, "keeping the work", lower(fixed, true), "WOULD_END_WORK")
	expect.Equal(t, "the mode after that", fixed.Get().GetPermissionMode(), harness.Full)
	expect.Equal(t, "giving it up", lower(fixed, false), "")
	expect.Equal(t, "the end", fixed.AwaitEnd().GetReason(), "MODE_LOWERED")

	switching := m.NewSession(claude, harness.Full)
	_, release := occupy(switching, model.Step{Command: "touch file"})
	expect.Equal(t, "keeping the work", lower(switching, true), "")
	release()
	switching.Answer(harness.Deny)
	switching.AwaitSuccess()
}

func TestARaisedModeWaitsForTheNextRunOfAnAgentThatCannotSwitch(t *testing.T) {
	m := inprocess.Start(t)
	s := m.NewSession(codex, harness.Ask)
	_, release := occupy(s, model.Step{Command: "touch asked"})
	s.Update(&pb.UpdateSessionRequest{PermissionMode: harness.Full.Enum()})
	expect.Equal(t, "it has a notice", s.Get().GetModeNotice() != "", true)
	release()
	s.Answer(harness.Allow)
	s.AwaitSuccess()
	s.Play(model.Step{Command: "touch unasked"})
	expect.Equal(t, "the notice afterwards", s.Get().GetModeNotice(), "")
}

func answerRequest(t *testing.T, m *inprocess.Mesh, s *harness.Session, request *pb.Request, decision pb.Decision, answers map[string]string) *pb.RespondResponse {
	t.Helper()
	result, err := m.Respond(m.Ctx, &pb.RespondRequest{AppSessionId: s.ID, RequestId: request.GetId(), Decision: decision, Answers: answers})
	expect.NoError(t, err)
	return result
}

func TestRespondReturnsTheAnswerThatWon(t *testing.T) {
	m := inprocess.Start(t)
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
