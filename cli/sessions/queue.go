package sessions

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
)

// Queue returns `homebase queue`.
func Queue() *cobra.Command {
	queue := func(use, short string, args cobra.PositionalArgs, body cli.SessionFunc) *cobra.Command {
		return cli.OnSession(&cobra.Command{Use: use, Short: short, Args: args, Annotations: cli.AlsoRemote()}, body)
	}
	command := queue("queue SESSION", "List, edit, cancel or resume queued messages", cobra.ExactArgs(1), listQueue)
	command.AddCommand(
		queue("list SESSION", "List the messages that have not reached the agent", cobra.ExactArgs(1), listQueue),
		cli.WithEncodingFlag(queue("edit SESSION MESSAGE [TEXT | -]...", "Replace a waiting message's text", cobra.MinimumNArgs(2), editMessage)),
		queue("cancel SESSION MESSAGE", "Take a message out of the queue", cobra.ExactArgs(2), cancelMessage),
		resumeQueueCommand(),
	)
	return command
}

func listQueue(ctx context.Context, e *cli.Env, c *client.Client, session *pb.Session, _ []string) error {
	queue, err := c.ListMessages(ctx, &pb.ListMessagesRequest{AppSessionId: session.GetId()})
	if err != nil {
		return err
	}
	table := [][]string{{"ID", "STATE", "TEXT"}}
	for _, message := range queue.GetMessages() {
		text := view.WithAttachments(message.GetText(), message.GetAttachments())
		table = append(table, []string{view.ShortID(message.GetId()), view.Name(message.GetState()), view.Excerpt(text)})
	}
	err = e.ShowTable(queue, table, "The queue is empty.")
	explained := false
	for _, message := range queue.GetMessages() {
		if isBlocked(message) {
			e.Progress().Line(view.Yellow, "%s", view.Prose(blockedAdvice(e, session.GetId(), message)))
			explained = true
		}
	}
	if explained && session.GetHoldKind() == pb.HoldKind_HOLD_KIND_BLOCKED {
		e.Progress().Line(view.Yellow, "%s", passAdvice(e, session.GetId()))
	} else {
		warnIfHeld(e, session)
	}
	offerToContinue(e, session)
	return err
}

func editMessage(ctx context.Context, e *cli.Env, c *client.Client, session *pb.Session, args []string) error {
	message, err := c.FindQueued(ctx, session, args[0])
	if err != nil {
		return err
	}
	text, err := e.ReadText(ctx, args[1:])
	if err != nil {
		return err
	}
	edited, err := c.EditMessage(ctx, &pb.EditMessageRequest{AppSessionId: session.GetId(), MessageId: message.GetId(), Text: text})
	if err != nil {
		return err
	}
	if isBlocked(message) {
		return e.Say(edited, "Edited, and queued again.")
	}
	return e.Say(edited, "Edited.")
}

func cancelMessage(ctx context.Context, e *cli.Env, c *client.Client, session *pb.Session, args []string) error {
	message, err := c.FindQueued(ctx, session, args[0])
	if err != nil {
		return err
	}
	cancelled, err := c.CancelMessage(ctx, &pb.CancelMessageRequest{AppSessionId: session.GetId(), MessageId: message.GetId()})
	if err != nil {
		return err
	}
	return e.Show(cancelled, func() {
		e.Out.Line(view.Plain, "Cancelled.")
		warnIfHeldNow(ctx, e, c, session)
	})
}

func resumeQueueCommand() *cobra.Command {
	request := new(pb.ResumeQueueRequest)
	command := &cobra.Command{Use: "resume SESSION", Short: "Release a held queue", Args: cobra.ExactArgs(1), Annotations: cli.AlsoRemote()}
	command.Flags().BoolVar(&request.ResendUncertain, "resend-uncertain", false, "also send messages that may already have reached the agent")
	command.Flags().BoolVar(&request.AtReset, "at-reset", false, "hold it until the usage limit that ended the last run resets")
	return cli.OnSession(command, func(ctx context.Context, e *cli.Env, c *client.Client, session *pb.Session, _ []string) error {
		request.AppSessionId = session.GetId()
		resumed, err := c.ResumeQueue(ctx, request)
		if fault.Has(err, reason.DeliveryUncertain) {
			return fault.WithAdvice(err, "The flag for that is --resend-uncertain.")
		} else if err != nil {
			return err
		}
		return e.Show(resumed, func() {
			if !request.GetAtReset() || !view.AtLimit(session) {
				e.Out.Line(view.Plain, "Resumed.")
				return
			}
			e.Out.Line(view.Plain, "%s The queue resumes then, if Homebase is running.", view.Reset(session.GetLastRunEnd().GetResetsAt()))
			if session.GetQueuedCount() == 0 {
				e.Err.Line(view.Yellow, "It is empty. To have the agent finish its work then, run %s.", e.Hint("continue %s", view.ShortID(session.GetId())))
			}
		})
	})
}

func warnIfHeld(e *cli.Env, session *pb.Session) {
	if session.GetQueueHeld() {
		e.Progress().Line(view.Yellow, "%s", view.Prose(heldAdvice(e, session)))
	}
}

// warnIfHeldNow is warnIfHeld after a change to the queue, which may begin or end a hold.
func warnIfHeldNow(ctx context.Context, e *cli.Env, c *client.Client, before *pb.Session) {
	if !before.GetQueueHeld() && !view.AtLimit(before) {
		return
	}
	// The change has been made, so a failure here is not the command's.
	if now, err := c.GetSession(ctx, &pb.GetSessionRequest{AppSessionId: before.GetId()}); err == nil {
		warnIfHeld(e, now.GetSession())
	}
}

func heldAdvice(e *cli.Env, session *pb.Session) string {
	id := view.ShortID(session.GetId())
	why := session.GetHoldReason()
	now := e.Hint("queue resume %s", id)
	switch {
	case session.GetHoldKind() == pb.HoldKind_HOLD_KIND_SETUP:
		return fmt.Sprintf("%s Messages wait until that has succeeded; %s sends them now.", why, now)
	case session.GetHoldKind() == pb.HoldKind_HOLD_KIND_BLOCKED:
		return why + "\n" + passAdvice(e, session.GetId())
	case session.GetHandedOver():
		return fmt.Sprintf("%s\nMessages wait until that terminal has closed and %s sends them.", why, now)
	case session.GetResumesAt() != nil:
		return fmt.Sprintf("%s The queue is held until then; %s sends its messages now.", view.Reset(session.GetResumesAt()), now)
	case view.AtLimit(session):
		return fmt.Sprintf("%s\n%s\nThe queue is held, with its messages kept. %s sends them then, and %s now.",
			why, view.Reset(session.GetLastRunEnd().GetResetsAt()), e.Hint("queue resume --at-reset %s", id), now)
	default:
		return fmt.Sprintf("%s\nThe queue is held, with its messages kept. %s sends them.", why, now)
	}
}
