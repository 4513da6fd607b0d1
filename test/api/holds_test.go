package api_test

import (
	"net/http"
	"testing"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/inprocess"
	"github.com/homebase/homebase/test/model"
)

var modelFailure = model.Step{Status: http.StatusInternalServerError}

// limited returns a session whose last run met a limit that resets in an hour.
func limited(m *inprocess.Mesh) (s *harness.Session, resetsAt time.Time) {
	s = m.NewSession(codex, harness.Ask)
	resetsAt = time.Now().Add(time.Hour).Truncate(time.Second)
	s.Send(model.Step{LimitResetsAt: resetsAt})
	s.AwaitEnd()
	return s, resetsAt
}

func TestARunThatDoesNotSucceedHoldsTheQueue(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		step model.Step
		want pb.RunOutcome
	}{
		"a failure":     {modelFailure, pb.RunOutcome_RUN_OUTCOME_FAILED},
		"a usage limit": {model.Step{LimitResetsAt: time.Now().Add(time.Hour)}, pb.RunOutcome_RUN_OUTCOME_USAGE_LIMIT},
		"a rate limit":  {model.Step{Status: http.StatusTooManyRequests}, pb.RunOutcome_RUN_OUTCOME_USAGE_LIMIT},
		"a stop":        {model.Step{Question: "Which?"}, pb.RunOutcome_RUN_OUTCOME_INTERRUPTED},
	} {
		t.Run(name, func(t *testing.T) {
			m := inprocess.Start(t)
			s := m.NewSession(codex, harness.Ask)
			first, release := occupy(s, c.step)
			s.Submit("a")
			release()
			if len(s.AwaitRest().GetPendingRequests()) > 0 {
				s.Stop()
			}
			end := s.AwaitEnd()
			expect.Equal(t, "the end", []any{end.GetOutcome(), end.GetContinuable()}, []any{c.want, true})

			s.Submit("b")
			m.Restart("outbox")
			held := s.Get()
			expect.Equal(t, "held", []any{held.GetQueueHeld(), held.GetState()}, []any{true, pb.SessionState_SESSION_STATE_IDLE})
			expect.Contains(t, "why", held.GetHoldReason(), end.GetMessage())
			expect.Equal(t, "queue", s.Queue(), []string{"QUEUED a", "QUEUED b"})

			s.Resume()
			s.AwaitSuccess()
			expect.Equal(t, "received", received(m), []string{first, "a", "b"})
		})
	}
}

func TestOnlyWaitingMessagesAreHeld(t *testing.T) {
	m := inprocess.Start(t)
	s := m.NewSession(codex, harness.Ask)
	s.Send(modelFailure)
	s.AwaitEnd()
	expect.Equal(t, "held with an empty queue", s.Get().GetQueueHeld(), false)

	occupy(s)
	a, b := s.Submit("a"), s.Submit("b")
	s.Stop()
	s.AwaitEnd()
	cancel(m, s, a)
	expect.Equal(t, "held with one left", s.Get().GetQueueHeld(), true)
	cancel(m, s, b)
	expect.Equal(t, "held with none left", s.Get().GetQueueHeld(), false)
	s.Play()
}

func TestContinuingGoesAheadOfTheQueue(t *testing.T) {
	m := inprocess.Start(t)
	s := m.NewSession(codex, harness.Ask)
	refusal := func(request *pb.ContinueWorkRequest) string {
		request.AppSessionId = s.ID
		return expect.Reason(m.ContinueWork(m.Ctx, request))
	}
	expect.Equal(t, "before any run", refusal(new(pb.ContinueWorkRequest)), "NOTHING_TO_CONTINUE")
	_, release := occupy(s, modelFailure)
	s.Submit("behind")
	expect.Equal(t, "during a run", refusal(new(pb.ContinueWorkRequest)), "RUN_IN_PROGRESS")
	release()
	s.AwaitEnd()
	expect.Equal(t, "at a reset that is not known", refusal(&pb.ContinueWorkRequest{AtReset: true}), "NO_RESET_TIME")
	expect.Equal(t, "at the reset and at once", refusal(&pb.ContinueWorkRequest{AtReset: true, IgnoreLimit: true}), "INVALID_PARAMETERS")
	expect.Equal(t, "resuming at such a reset", expect.Reason(m.ResumeQueue(m.Ctx, &pb.ResumeQueueRequest{AppSessionId: s.ID, AtReset: true})), "NO_RESET_TIME")
	expect.Equal(t, "the queue after the refusals", s.Queue(), []string{"QUEUED behind"})

	expect.Equal(t, "after a failure", refusal(new(pb.ContinueWorkRequest)), "")
	s.AwaitSuccess()
	expect.Contains(t, "the second message", received(m)[1], "Continue")
	expect.Equal(t, "the rest", received(m)[2:], []string{"behind"})
	expect.Equal(t, "after a success", refusal(new(pb.ContinueWorkRequest)), "NOTHING_TO_CONTINUE")
}

func TestContinuingWaitsForTheResetUnlessToldNotTo(t *testing.T) {
	m := inprocess.Start(t)
	s, resetsAt := limited(m)
	request := &pb.ContinueWorkRequest{AppSessionId: s.ID}
	waiting, err := m.ContinueWork(m.Ctx, request)
	expect.NoError(t, err)
	expect.Equal(t, "when it leaves", waiting.GetResumesAt().AsTime(), resetsAt)

	request.IgnoreLimit = true
	now, err := m.ContinueWork(m.Ctx, request)
	expect.NoError(t, err)
	expect.Equal(t, "the same message, at once", now, &pb.ContinueWorkResponse{Receipt: waiting.GetReceipt()})
	s.AwaitSuccess()
	expect.Equal(t, "messages received", len(received(m)), 2)
}

func TestANewMessageWaitsOnlyForALimitThatItWouldMeet(t *testing.T) {
	m := inprocess.Start(t)
	s, resetsAt := limited(m)
	id := s.Submit("waits")
	held := s.Get()
	expect.Equal(t, "the hold", []any{held.GetQueueHeld(), held.GetResumesAt().AsTime()}, []any{true, resetsAt})
	m.NewSession(codex, harness.Ask).Play()

	cancel(m, s, id)
	expect.Equal(t, "ignoring the limit", submit(m, s, &pb.SubmitRequest{Text: "goes", IgnoreLimit: true}), "")
	s.AwaitSuccess()

	s, _ = limited(m)
	s.Update(&pb.UpdateSessionRequest{Model: new("another")})
	s.Play()
}

func TestAHeldQueueReleasesItselfAtTheReset(t *testing.T) {
	m := inprocess.Start(t)
	s := m.NewSession(codex, harness.Ask)
	resetsAt := time.Now().Add(2 * time.Second).Truncate(time.Second)
	_, release := occupy(s, model.Step{LimitResetsAt: resetsAt})
	s.Submit("behind")
	release()
	s.AwaitEnd()
	expect.Equal(t, "resuming", expect.Reason(m.ResumeQueue(m.Ctx, &pb.ResumeQueueRequest{AppSessionId: s.ID, AtReset: true})), "")
	m.Restart("outbox")
	s.AwaitRow("user behind")
	expect.Equal(t, "sent before the reset", s.Rows()[2].GetCreatedAt().AsTime().Before(resetsAt), false)
}
