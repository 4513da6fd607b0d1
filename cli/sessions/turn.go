package sessions

import (
	"cmp"
	"context"
	"errors"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
)

// withdrawTimeout is longer than an agent gets to stop.
const withdrawTimeout = 30 * time.Second

// A turn is one message of `homebase run`, from its receipt to the end of its run.
type turn struct {
	*cli.Env
	client    *client.Client
	session   *pb.Session
	messageID string
	decide    func(context.Context, *pb.Request) (*pb.RespondRequest, error)
	// knownLimit is the end of an earlier run, if its usage limit kept the message back.
	knownLimit *pb.RunEnd
}

func (t *turn) follow(ctx context.Context, seq int64) error {
	// A terminal gets it all as it comes. A pipe gets the answer, which is known
	// only at the end, and the rest goes to standard error.
	live := t.Out.IsTerminal() && !t.JSON
	transcript := view.NewRunTranscript(t.Progress(), opener(t.Env, t.session), false)
	if live {
		transcript = view.NewRunTranscript(t.Out, opener(t.Env, t.session), true)
	}
	runID, err := t.awaitDelivery(ctx)
	w := newWork(runID)
	if err == nil {
		f := &follower{client: t.client, sessionID: t.session.GetId(), work: w, decide: t.decide, remarks: t.Progress(), attended: live}
		// Output that nobody reads is no reason to leave: requests still need answers,
		// --timeout still applies, and the caller still wants the exit status.
		f.show = func(change *pb.WatchRowsResponse) error {
			transcript.Apply(change)
			return nil
		}
		err = f.follow(ctx, seq)
	}
	transcript.Close()
	switch {
	case err == nil:
		err = t.verdict(w.end, w.denied)
	case ctx.Err() != nil:
		err = cmp.Or(t.withdraw(ctx, w), stopCause(ctx))
	case t.Remote != "" && fault.From(err).Kind.ExitStatus() == fault.Unavailable.ExitStatus():
		err = cli.WithAdvice(err, "The message has arrived, and "+t.Hint("watch %s", view.ShortID(t.session.GetId()))+" shows what came of it.")
	}

	if t.JSON {
		return errors.Join(err, t.Out.Encode(view.Fields{
			"sessionId": t.session.GetId(), "messageId": t.messageID, "runId": runID, "answer": transcript.Answer(), "runEnd": cmp.Or(w.end, t.knownLimit),
		}))
	}
	if answer := transcript.Answer(); answer != "" && !live {
		t.Out.Line(view.Plain, "%s", view.Prose(answer))
	}
	if id := view.ShortID(t.session.GetId()); w.end != nil {
		t.Err.Line(view.Dim, "%sContinue with %s.", view.Usage(&w.usage), t.Hint(`run --session %s "..."`, id))
		if transcript.HasOutput() {
			t.Err.Line(view.Dim, "Read what a command printed with %s.", t.Hint("output %s [ID]", id))
		}
	}
	return err
}

func (t *turn) track(ctx context.Context) func() (pb.OutboxService_TrackMessageClient, error) {
	return func() (pb.OutboxService_TrackMessageClient, error) {
		return t.client.TrackMessage(ctx, &pb.TrackMessageRequest{AppSessionId: t.session.GetId(), MessageId: t.messageID})
	}
}

func (t *turn) awaitDelivery(ctx context.Context) (runID string, err error) {
	if t.session.GetActiveRun() != nil {
		t.Progress().Line(view.Dim, "Queued behind the run in progress, which %s shows.", t.Hint("watch %s", view.ShortID(t.session.GetId())))
	}
	for progress, err := range client.Resuming(ctx, t.track(ctx)) {
		switch message := progress.GetMessage(); {
		case err != nil:
			return "", err
		case message.GetState() == pb.MessageState_MESSAGE_STATE_DELIVERED:
			return message.GetRunId(), nil
		case progress.GetHoldReason() != "" && message.GetState() != pb.MessageState_MESSAGE_STATE_CANCELLED:
			return "", t.held(ctx)
		}
	}
	return "", fault.Canceled.New("The message was cancelled before it was sent.")
}

func (t *turn) held(ctx context.Context) error {
	session, err := t.client.FindSession(ctx, t.session.GetId())
	if err != nil {
		return err
	}
	if session.GetResumesAt() != nil && !t.session.GetQueueHeld() && t.session.GetState() == pb.SessionState_SESSION_STATE_IDLE {
		return t.yieldToLimit(ctx, session.GetLastRunEnd())
	}
	kind := fault.RunFailed
	if session.GetLastRunEnd().GetOutcome() == pb.RunOutcome_RUN_OUTCOME_USAGE_LIMIT {
		kind = fault.UsageLimit
	}
	return kind.Because(reason.QueueHeld, "%s", heldAdvice(t.Env, session))
}

// yieldToLimit takes back a message that would wait for a reset. Each try of a script
// would leave one behind, and all would run when nobody follows them.
func (t *turn) yieldToLimit(ctx context.Context, limit *pb.RunEnd) error {
	if err := t.withdraw(ctx, newWork("")); err != nil {
		return err
	}
	t.knownLimit = limit
	return fault.UsageLimit.Because(reason.Reason(limit.GetReason()), "%s\nThe message was not sent. %s keeps it until the reset, and --ignore-limit tries now.",
		view.Ending(limit), t.Hint(`send %s "..."`, view.ShortID(t.session.GetId())))
}

func stopCause(ctx context.Context) error {
	if cause := context.Cause(ctx); fault.Is(cause, fault.Timeout) {
		return cause
	}
	return fault.Canceled.New("The run was stopped.")
}

// withdraw takes the message back or stops its work, wherever that is by now.
func (t *turn) withdraw(ctx context.Context, w *work) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), withdrawTimeout)
	defer cancel()
	sessionID := t.session.GetId()
	if w.outlived {
		session, err := t.client.FindSession(ctx, sessionID)
		if err == nil && session.GetActiveRun().GetMessageId() == "" {
			_, err = t.client.StopWork(ctx, session)
		}
		return err
	}

	for progress, err := range client.Resuming(ctx, t.track(ctx)) {
		switch message := progress.GetMessage(); {
		case err != nil:
		case message.GetState() == pb.MessageState_MESSAGE_STATE_CANCELLED:
			return nil
		case message.GetState() == pb.MessageState_MESSAGE_STATE_DISPATCHING, message.GetState() == pb.MessageState_MESSAGE_STATE_DELIVERED:
			_, err = t.client.Interrupt(ctx, &pb.InterruptRequest{AppSessionId: sessionID, RunId: message.GetRunId()})
		default:
			_, err = t.client.CancelMessage(ctx, &pb.CancelMessageRequest{AppSessionId: sessionID, MessageId: t.messageID})
		}
		// A conflict means that the message has just left, and its run is next.
		if err != nil && !fault.Is(err, fault.Conflict) {
			return err
		}
	}
	return nil
}

func (t *turn) verdict(end *pb.RunEnd, denied bool) error {
	kind := fault.RunFailed
	switch end.GetOutcome() {
	case pb.RunOutcome_RUN_OUTCOME_SUCCEEDED:
		if denied {
			return fault.Denied.New("A request was denied, so the work may be unfinished.%s", t.denialAdvice())
		}
		return nil
	case pb.RunOutcome_RUN_OUTCOME_USAGE_LIMIT:
		kind = fault.UsageLimit
	case pb.RunOutcome_RUN_OUTCOME_INTERRUPTED:
		kind = fault.Canceled
	}
	message := view.Ending(end)
	if end.GetContinuable() {
		message += "\n" + continueAdvice(t.Env, t.session.GetId(), end)
	}
	return kind.Because(reason.Reason(end.GetReason()), "%s", message)
}

func (t *turn) denialAdvice() string {
	if t.Keyboard() != nil {
		return ""
	}
	return " With no terminal to ask on, use --permission-mode or --wait-for-approval."
}
