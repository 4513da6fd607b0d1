package outbox_test

import (
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/outbox/queue"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/test/expect"
)

func (f *fixture) blockNext() {
	end := &pb.RunEnd{Outcome: pb.RunOutcome_RUN_OUTCOME_FAILED, Reason: "PROMPT_BLOCKED", Message: "No secrets."}
	f.endNext(end, pb.Delivery_DELIVERY_BLOCKED)
}

// expectQueue checks the messages' states, the hold, and the message that leaves next.
func (f *fixture) expectQueue(what string, hold pb.HoldKind, next string, states ...string) {
	f.t.Helper()
	view, err := query(f, f.session, session.View)
	expect.NoError(f.t, err)
	var leaves string
	for _, head := range f.ready() {
		leaves = head.MessageID
	}
	running := view.GetState() == pb.SessionState_SESSION_STATE_RUNNING
	expect.Equal(f.t, what, []any{f.queue(), view.GetHoldKind(), leaves, running}, []any{states, hold, next, next != ""})
}

func TestOnlyAnEditSendsABlockedMessageAgain(t *testing.T) {
	const free, held = pb.HoldKind_HOLD_KIND_UNSPECIFIED, pb.HoldKind_HOLD_KIND_BLOCKED
	f := newFixture(t)
	resume := func() {
		_, err := change(f, &pb.ResumeQueueRequest{AppSessionId: f.session, ResendUncertain: true}, queue.Resume)
		expect.NoError(t, err)
	}
	first, second := f.submit("secret"), f.submit("second")
	edit := func() {
		edited, err := change(f, &pb.EditMessageRequest{AppSessionId: f.session, MessageId: first, Text: "better"}, queue.Edit)
		expect.NoError(t, err)
		expect.Equal(t, "edited", []any{edited.GetMessage().GetState(), edited.GetMessage().GetReason()}, []any{pb.MessageState_MESSAGE_STATE_QUEUED, ""})
	}

	f.blockNext()
	f.expectQueue("blocked", held, "", "BLOCKED", "QUEUED")
	expect.Equal(t, "continuing", expect.Reason(change(f, &pb.ContinueWorkRequest{AppSessionId: f.session}, queue.Continue)), "NOTHING_TO_CONTINUE")
	edit()
	f.expectQueue("edited", free, first, "QUEUED", "QUEUED")

	f.blockNext()
	resume()
	f.expectQueue("resumed", free, second, "BLOCKED", "QUEUED")
	f.runNext(failure())
	f.expectQueue("with nothing else to hold", free, "", "BLOCKED")

	third := f.submit("third")
	f.submit("fourth")
	f.expectQueue("a later message", free, third, "BLOCKED", "QUEUED", "QUEUED")
	f.endNext(failure(), pb.Delivery_DELIVERY_UNCERTAIN)
	edit()
	f.expectQueue("an edit under another hold", pb.HoldKind_HOLD_KIND_UNDELIVERED, "", "QUEUED", "UNCERTAIN", "QUEUED")
}

func TestCancellingAroundABlockedMessage(t *testing.T) {
	f := newFixture(t)
	first, second := f.submit("secret"), f.submit("second")
	f.blockNext()
	expect.NoError(t, f.tryCancel(f.session, second))
	f.expectQueue("without the one behind", pb.HoldKind_HOLD_KIND_UNSPECIFIED, "", "BLOCKED")
	expect.NoError(t, f.tryCancel(f.session, first))
	f.expectQueue("without either", pb.HoldKind_HOLD_KIND_UNSPECIFIED, "")
}
