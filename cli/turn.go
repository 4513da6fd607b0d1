package cli

import (
	"context"
	"errors"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
)

// withdrawTimeout is longer than an agent gets to stop.
const withdrawTimeout = 30 * time.Second

// A turn is one message of `homebase run`, from its receipt to the end of its run.
type turn struct {
	*app
	client    *client
	session   *pb.Session
	messageID string
	decide    func(context.Context, *pb.Request) (*pb.RespondRequest, error)
}

func (t *turn) follow(ctx context.Context, seq int64) error {
	// A terminal gets it all as it comes. A pipe gets the answer, which is known
	// only at the end, and the rest goes to standard error.
	live := t.out.IsTerminal() && !t.json
	transcript := view.NewRunTranscript(t.progress(), false)
	if live {
		transcript = view.NewRunTranscript(t.out, true)
	}
	f := &follower{client: t.client, sessionID: t.session.GetId(), decide: t.decide, show: func(change *pb.WatchRowsResponse) error {
		transcript.Apply(change)
		return nil
	}}

	var err error
	if f.runID, err = t.awaitDelivery(ctx); err == nil {
		err = f.follow(ctx, seq)
	}
	transcript.Close()
	if ctx.Err() != nil && f.end == nil {
		err = t.withdraw(ctx)
	} else if err == nil {
		err = t.verdict(f.end, f.denied)
	}

	if t.json {
		return errors.Join(err, t.out.Object(view.Fields{
			"sessionId": t.session.GetId(), "messageId": t.messageID, "runId": f.runID, "answer": transcript.Answer(), "runEnd": f.end,
		}))
	}
	if answer := transcript.Answer(); answer != "" && !live {
		t.out.Line(view.Plain, "%s", view.Prose(answer))
	}
	if id := view.ShortID(t.session.GetId()); f.end != nil {
		t.err.Line(view.Dim, "%sContinue with %s.", view.Usage(f.end.GetUsage()), t.hint(`run --session %s "..."`, id))
		if transcript.HasOutput() {
			t.err.Line(view.Dim, "Read what a command printed with %s.", t.hint("output %s [ID]", id))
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
		t.progress().Line(view.Dim, "Queued behind the run in progress, which %s shows.", t.hint("watch %s", view.ShortID(t.session.GetId())))
	}
	for progress, err := range resuming(ctx, t.track(ctx)) {
		switch message := progress.GetMessage(); {
		case err != nil:
			return "", err
		case message.GetState() == pb.MessageState_MESSAGE_STATE_DELIVERED:
			return message.GetRunId(), nil
		case progress.GetHoldReason() != "" && message.GetState() != pb.MessageState_MESSAGE_STATE_CANCELLED:
			return "", t.held(ctx, progress.GetHoldReason())
		}
	}
	return "", fault.Canceled.New("The message was cancelled before it was sent.")
}

func (t *turn) held(ctx context.Context, reason string) error {
	session, err := t.client.session(ctx, t.session.GetId())
	if err != nil {
		return err
	}
	kind := fault.RunFailed
	if session.GetLastRunEnd().GetOutcome() == pb.RunOutcome_RUN_OUTCOME_USAGE_LIMIT {
		kind = fault.UsageLimit
	}
	return kind.Because("QUEUE_HELD", "%s", t.heldAdvice(session.GetId(), reason))
}

// withdraw takes the message back after Ctrl-C or a timeout, wherever it is by
// now, and returns the cause.
func (t *turn) withdraw(ctx context.Context) error {
	cause := context.Cause(ctx)
	if !fault.Is(cause, fault.Timeout) {
		cause = fault.Canceled.New("The run was stopped.")
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), withdrawTimeout)
	defer cancel()

	takeBack := &pb.CancelMessageRequest{AppSessionId: t.session.GetId(), MessageId: t.messageID}
	for progress, err := range resuming(ctx, t.track(ctx)) {
		if err != nil {
			return err
		}
		switch message := progress.GetMessage(); message.GetState() {
		case pb.MessageState_MESSAGE_STATE_DISPATCHING, pb.MessageState_MESSAGE_STATE_DELIVERED:
			_, err = t.client.Interrupt(ctx, &pb.InterruptRequest{AppSessionId: t.session.GetId(), RunId: message.GetRunId()})
		default:
			_, err = t.client.CancelMessage(ctx, takeBack)
		}
		// A conflict means that the message has just left, and its run is next.
		if err == nil {
			break
		} else if !fault.Is(err, fault.Conflict) {
			return err
		}
	}
	return cause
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
	return kind.Because(end.GetReason(), "%s", view.Ending(end))
}

func (t *turn) denialAdvice() string {
	if t.keyboard() != nil {
		return ""
	}
	return " With no terminal to ask on, use --permission-mode or --wait-for-approval."
}
