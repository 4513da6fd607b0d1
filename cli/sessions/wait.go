package sessions

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
)

// Wait returns `homebase wait`.
func Wait() *cobra.Command {
	var timeout time.Duration
	command := &cobra.Command{
		Use:         "wait SESSION...",
		Short:       "Wait until the work of some sessions has ended",
		Annotations: cli.AlsoRemote(),
		Long: `Wait until each session has no turn in progress and no message that will leave by itself.
It answers no request and stops nothing, even at Ctrl-C or --timeout.

Exit status: that of 'homebase run' for the session's latest turn, or for a message that
its queue holds or a hook has blocked. Of several sessions, the first that
did not succeed decides.`,
		Example: `  one=$(homebase run --detach --worktree docs "Update the docs")
  two=$(homebase run --detach --worktree tests "Add the missing tests")
  homebase wait "$one" "$two"`,
		Args: cobra.MinimumNArgs(1),
		ValidArgsFunction: func(command *cobra.Command, _ []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return cli.CompleteSession(command, nil, prefix)
		},
	}
	command.Flags().DurationVar(&timeout, "timeout", 0, "give up after this long, such as 90s or 10m")
	command.RunE = cli.Connected(func(ctx context.Context, e *cli.Env, c *client.Client, prefixes []string) error {
		cli.SurviveClosedOutput()
		var ids []string
		for _, prefix := range prefixes { // So that a mistyped one does not show only after an hour.
			session, err := c.FindSession(ctx, prefix)
			if err != nil {
				return err
			}
			ids = append(ids, session.GetId())
		}
		ctx, cancel := withTimeout(ctx, timeout, "The work had not ended after %s. It goes on.")
		defer cancel()
		var first error
		for _, id := range ids {
			verdict, err := waitFor(ctx, e, c, id)
			if err != nil && ctx.Err() != nil {
				return stopCause(ctx, "The wait was cancelled. The work goes on.")
			} else if err != nil {
				return err
			}
			if first == nil && verdict != nil && len(ids) > 1 {
				verdict = fault.WithAdvice(verdict, "(session "+view.ShortID(id)+")")
			}
			first = cmp.Or(first, verdict)
		}
		return first
	})
	return command
}

// waitFor says how a session's work ended, and returns that as verdict.
func waitFor(ctx context.Context, e *cli.Env, c *client.Client, id string) (verdict, err error) {
	var last *pb.WaitForTurnsResponse
	for last, err = range client.Resuming(ctx, func() (pb.TurnService_WaitForTurnsClient, error) {
		return c.WaitForTurns(ctx, &pb.WaitForTurnsRequest{AppSessionId: id})
	}) {
		if err != nil {
			return nil, err
		}
		if last.GetSession().GetState() == pb.SessionState_SESSION_STATE_WAITING {
			e.Progress().Line(view.Yellow, "%s waits for an answer, which %s asks you for.", view.ShortID(id), e.Hint("watch %s", view.ShortID(id)))
		}
	}
	state := cmp.Or(strings.ReplaceAll(view.Name(last.GetTurn().GetState()), "-", " "), "has had no turn")
	verdict = turnError(e, id, last.GetTurn())
	blocked, err := blockedIn(ctx, c, id, last.GetTurn())
	switch session := last.GetSession(); {
	case err != nil:
		return nil, err
	case blocked != nil && (verdict == nil || fault.Has(verdict, reason.PromptBlocked)):
		state = "blocked"
		verdict = blockedError(e, session, blocked)
	case session.GetQueuedCount() > 0:
		state = "held"
		verdict = heldError(e, session)
	}
	return verdict, e.Say(last, "%s %s", view.ShortID(id), state)
}

// withTimeout ends a context with a Timeout error, unless the timeout is 0. It sets no
// deadline, which a service could report before we see it ourselves.
func withTimeout(ctx context.Context, timeout time.Duration, format string) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	if timeout > 0 {
		time.AfterFunc(timeout, func() { cancel(fault.Timeout.New(format, timeout)) })
	}
	return ctx, func() { cancel(nil) }
}

// stopCause returns the error of withTimeout, or else one with a message for Ctrl-C.
func stopCause(ctx context.Context, cancelled string) error {
	if cause := context.Cause(ctx); fault.Is(cause, fault.Timeout) {
		return cause
	}
	return fault.Canceled.New("%s", cancelled)
}

// turnError returns the error that gives an ended turn its exit status, or nil if all went well.
func turnError(e *cli.Env, sessionID string, ended *pb.Turn) error {
	end := ended.GetEnd()
	var kind fault.Kind
	switch end.GetOutcome() {
	case pb.RunOutcome_RUN_OUTCOME_FAILED:
		kind = fault.RunFailed
	case pb.RunOutcome_RUN_OUTCOME_USAGE_LIMIT:
		kind = fault.UsageLimit
	case pb.RunOutcome_RUN_OUTCOME_INTERRUPTED:
		kind = fault.Canceled
	default:
		if ended.GetDenied() {
			return fault.Denied.New("A request was denied, so the work may be unfinished.")
		}
		return nil
	}
	message := view.Ending(end)
	if end.GetContinuable() {
		message += "\n" + continueAdvice(e, sessionID, end)
	}
	return kind.Because(reason.Reason(end.GetReason()), "%s", message)
}

// heldError is the error for a message that a session's queue holds.
func heldError(e *cli.Env, session *pb.Session) error {
	kind := fault.RunFailed
	if session.GetLastRunEnd().GetOutcome() == pb.RunOutcome_RUN_OUTCOME_USAGE_LIMIT {
		kind = fault.UsageLimit
	}
	return kind.Because(reason.QueueHeld, "%s", heldAdvice(e, session))
}
