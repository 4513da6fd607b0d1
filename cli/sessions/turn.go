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

// A turn is one message of `homebase run`, from its receipt to the end of its turn.
type turn struct {
	*cli.Env
	client    *client.Client
	keyboard  *view.Keyboard // nil if nobody is there to ask
	session   *pb.Session
	messageID string
	// runID is set once the message has arrived.
	runID string
	// seq is from before the message, so that no row of its turn comes before it.
	seq    int64
	decide func(context.Context, *pb.Request) (*pb.RespondRequest, error)
	// latest is the turn as outbox last reported it.
	latest *pb.Turn
	// knownLimit is the end of an earlier run, if its usage limit kept the message back.
	knownLimit *pb.RunEnd
}

func (t *turn) follow(ctx context.Context) error {
	// A terminal gets it all as it comes. A pipe gets the answer, which is known
	// only at the end, and the rest goes to standard error.
	live := t.Out.IsTerminal() && !t.JSON
	transcript := view.NewRunTranscript(t.Progress(), opener(t.Env, t.session), false)
	if live {
		transcript = view.NewRunTranscript(t.Out, opener(t.Env, t.session), true)
	}
	message, err := t.awaitDelivery(ctx)
	if err == nil {
		t.runID = message.GetRunId()
		f := &follower{client: t.client, sessionID: t.session.GetId(), decide: t.decide, remarks: t.Progress(), attended: live}
		// Output that nobody reads is no reason to leave: requests still need answers,
		// --timeout still applies, and the caller still wants the exit status.
		f.show = func(change *pb.WatchRowsResponse) error {
			transcript.Apply(change)
			return nil
		}
		err = f.follow(ctx, t.changes(message.GetTurnId()))
	}
	transcript.Close()
	switch {
	case err == nil && isBlocked(message):
		err = t.blocked(ctx, message)
	case err == nil:
		err = t.verdict()
	case ctx.Err() != nil:
		err = cmp.Or(t.withdraw(ctx), stopCause(ctx, "The run was stopped."))
	case t.Remote != "" && fault.From(err).Kind.ExitStatus() == fault.Unavailable.ExitStatus():
		err = fault.WithAdvice(err, "The message has arrived, and "+t.Hint("watch %s", view.ShortID(t.session.GetId()))+" shows what came of it.")
	}

	if t.JSON {
		return errors.Join(err, t.Out.Encode(view.Fields{
			"sessionId": t.session.GetId(), "messageId": t.messageID, "runId": t.runID,
			"answer": transcript.Answer(), "runEnd": cmp.Or(t.latest.GetEnd(), t.knownLimit),
		}))
	}
	if answer := transcript.Answer(); answer != "" && !live {
		t.Out.Line(view.Plain, "%s", view.Prose(answer))
	}
	if id := view.ShortID(t.session.GetId()); t.latest.GetEnd() != nil && !isBlocked(message) {
		t.Err.Line(view.Dim, "%sContinue with %s.", view.Usage(t.latest.GetUsage()), t.Hint(`run --session %s "..."`, id))
		if transcript.HasOutput() {
			t.Err.Line(view.Dim, "Read what a command printed with %s.", t.Hint("output %s [ID]", id))
		}
	}
	return err
}

// changes yields the changes to the turn's rows, and ends with the turn.
func (t *turn) changes(turnID string) changeSource {
	return func(ctx context.Context, yield func(*pb.WatchRowsResponse, error) bool) {
		for item, err := range client.Resuming(ctx, func() (pb.TurnService_WatchTurnClient, error) {
			return t.client.WatchTurn(ctx, &pb.WatchTurnRequest{AppSessionId: t.session.GetId(), TurnId: turnID, AfterSeq: t.seq})
		}) {
			if item.GetTurn() != nil {
				t.latest = item.GetTurn()
				continue
			}
			t.seq = item.GetChange().GetSeq()
			if !yield(item.GetChange(), err) {
				return
			}
		}
	}
}

func (t *turn) track(ctx context.Context) func() (pb.OutboxService_TrackMessageClient, error) {
	return func() (pb.OutboxService_TrackMessageClient, error) {
		return t.client.TrackMessage(ctx, &pb.TrackMessageRequest{AppSessionId: t.session.GetId(), MessageId: t.messageID})
	}
}

func (t *turn) awaitDelivery(ctx context.Context) (*pb.Message, error) {
	if t.session.GetActiveRun() != nil {
		t.Progress().Line(view.Dim, "Queued behind the run in progress, which %s shows.", t.Hint("watch %s", view.ShortID(t.session.GetId())))
	}
	for progress, err := range client.Resuming(ctx, t.track(ctx)) {
		switch message := progress.GetMessage(); {
		case err != nil:
			return nil, err
		case message.GetState() == pb.MessageState_MESSAGE_STATE_DELIVERED, isBlocked(message):
			return message, nil // Either has a turn to show.
		case progress.GetHoldKind() == pb.HoldKind_HOLD_KIND_SETUP: // That one ends by itself.
		case progress.GetHoldKind() != pb.HoldKind_HOLD_KIND_UNSPECIFIED && message.GetState() != pb.MessageState_MESSAGE_STATE_CANCELLED:
			return nil, t.held(ctx)
		}
	}
	return nil, fault.Canceled.New("The message was cancelled before it was sent.")
}

func (t *turn) held(ctx context.Context) error {
	session, err := t.client.FindSession(ctx, t.session.GetId())
	if err != nil {
		return err
	}
	if session.GetResumesAt() != nil && !t.session.GetQueueHeld() && t.session.GetState() == pb.SessionState_SESSION_STATE_IDLE {
		return t.yieldToLimit(ctx, session.GetLastRunEnd())
	}
	return heldError(t.Env, session)
}

func (t *turn) blocked(ctx context.Context, message *pb.Message) error {
	session, err := t.client.FindSession(ctx, t.session.GetId())
	if err != nil {
		return err
	}
	return blockedError(t.Env, session, message)
}

// yieldToLimit takes back a message that would wait for a reset. Each try of a script
// would leave one behind, and all would run when nobody follows them.
func (t *turn) yieldToLimit(ctx context.Context, limit *pb.RunEnd) error {
	if err := t.withdraw(ctx); err != nil {
		return err
	}
	t.knownLimit = limit
	return fault.UsageLimit.Because(reason.Reason(limit.GetReason()), "%s\nThe message was not sent. %s keeps it until the reset, and --ignore-limit tries now.",
		view.Ending(limit), t.Hint(`send %s "..."`, view.ShortID(t.session.GetId())))
}

// withdraw takes the message back or stops its work, wherever that is by now.
func (t *turn) withdraw(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), withdrawTimeout)
	defer cancel()
	sessionID := t.session.GetId()
	if runs := t.latest.GetRunIds(); t.latest.GetEnd() != nil || len(runs) > 0 && runs[len(runs)-1] != t.runID { // The message's run has ended.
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

func (t *turn) verdict() error {
	err := turnError(t.Env, t.session.GetId(), t.latest)
	if fault.Is(err, fault.Denied) && t.keyboard == nil {
		return fault.WithAdvice(err, "With no terminal to ask on, use --permission-mode or --wait-for-approval.")
	}
	return err
}
