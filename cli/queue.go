package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
)

func (a *app) queueCommand() *cobra.Command {
	const listing = "List the messages that have not reached the agent"
	command := a.onSession(&cobra.Command{Use: "queue SESSION", Short: "List, edit, cancel or resume queued messages", Args: cobra.ExactArgs(1)}, a.listQueue)
	command.AddCommand(
		a.onSession(&cobra.Command{Use: "list SESSION", Short: listing, Args: cobra.ExactArgs(1)}, a.listQueue),
		a.onSession(&cobra.Command{Use: "edit SESSION MESSAGE [TEXT | -]...", Short: "Replace a waiting message's text", Args: cobra.MinimumNArgs(2)}, a.editMessage),
		a.onSession(&cobra.Command{Use: "cancel SESSION MESSAGE", Short: "Take a message out of the queue", Args: cobra.ExactArgs(2)}, a.cancelMessage),
		a.resumeQueueCommand(),
	)
	return command
}

func (a *app) listQueue(ctx context.Context, c *client, session *pb.Session, _ []string) error {
	queue, err := c.ListMessages(ctx, &pb.ListMessagesRequest{AppSessionId: session.GetId()})
	if err != nil {
		return err
	}
	return a.show(queue, func() {
		defer a.offerToContinue(session)
		defer a.warnIfHeld(session)
		if len(queue.GetMessages()) == 0 {
			a.err.Line(view.Plain, "The queue is empty.")
			return
		}
		rows := [][]string{{"ID", "STATE", "TEXT"}}
		for _, message := range queue.GetMessages() {
			rows = append(rows, []string{view.ShortID(message.GetId()), view.Name(message.GetState()), view.Excerpt(view.WithAttachments(message.GetText(), message.GetAttachments()))})
		}
		a.out.Table(rows)
	})
}

func (c *client) queuedMessage(ctx context.Context, session *pb.Session, prefix string) (*pb.Message, error) {
	queue, err := c.ListMessages(ctx, &pb.ListMessagesRequest{AppSessionId: session.GetId()})
	if err != nil {
		return nil, err
	}
	return byPrefix(queue.GetMessages(), "queued message", prefix)
}

func (a *app) editMessage(ctx context.Context, c *client, session *pb.Session, args []string) error {
	message, err := c.queuedMessage(ctx, session, args[0])
	if err != nil {
		return err
	}
	text, err := a.readText(ctx, args[1:])
	if err != nil {
		return err
	}
	edited, err := c.EditMessage(ctx, &pb.EditMessageRequest{AppSessionId: session.GetId(), MessageId: message.GetId(), Text: text})
	if err != nil {
		return err
	}
	return a.show(edited, func() { a.out.Line(view.Plain, "Edited.") })
}

func (a *app) cancelMessage(ctx context.Context, c *client, session *pb.Session, args []string) error {
	message, err := c.queuedMessage(ctx, session, args[0])
	if err != nil {
		return err
	}
	cancelled, err := c.CancelMessage(ctx, &pb.CancelMessageRequest{AppSessionId: session.GetId(), MessageId: message.GetId()})
	if err != nil {
		return err
	}
	return a.show(cancelled, func() {
		a.out.Line(view.Plain, "Cancelled.")
		a.warnIfHeldNow(ctx, c, session)
	})
}

func (a *app) resumeQueueCommand() *cobra.Command {
	request := new(pb.ResumeQueueRequest)
	command := &cobra.Command{Use: "resume SESSION", Short: "Release a held queue", Args: cobra.ExactArgs(1)}
	command.Flags().BoolVar(&request.ResendUncertain, "resend-uncertain", false, "also send messages that may already have reached the agent")
	command.Flags().BoolVar(&request.AtReset, "at-reset", false, "hold it until the usage limit that ended the last run resets")
	return a.onSession(command, func(ctx context.Context, c *client, session *pb.Session, _ []string) error {
		request.AppSessionId = session.GetId()
		resumed, err := c.ResumeQueue(ctx, request)
		if fault.Has(err, reason.DeliveryUncertain) {
			return withAdvice(err, "The flag for that is --resend-uncertain.")
		} else if err != nil {
			return err
		}
		return a.show(resumed, func() {
			if !request.GetAtReset() || !view.AtLimit(session) {
				a.out.Line(view.Plain, "Resumed.")
				return
			}
			a.out.Line(view.Plain, "%s The queue resumes then, if Homebase is running.", view.Reset(session.GetLastRunEnd().GetResetsAt()))
			if session.GetQueuedCount() == 0 {
				a.err.Line(view.Yellow, "It is empty. To have the agent finish its work then, run %s.", a.hint("continue %s", view.ShortID(session.GetId())))
			}
		})
	})
}

func (a *app) warnIfHeld(session *pb.Session) {
	if session.GetQueueHeld() {
		a.err.Line(view.Yellow, "%s", view.Prose(a.heldAdvice(session)))
	}
}

// warnIfHeldNow is warnIfHeld after a change to the queue, which may begin or end a hold.
func (a *app) warnIfHeldNow(ctx context.Context, c *client, before *pb.Session) {
	if !before.GetQueueHeld() && !view.AtLimit(before) {
		return
	}
	// The change has been made, so a failure here is not the command's.
	if now, err := c.GetSession(ctx, &pb.GetSessionRequest{AppSessionId: before.GetId()}); err == nil {
		a.warnIfHeld(now.GetSession())
	}
}

func (a *app) heldAdvice(session *pb.Session) string {
	id, reason, reset := view.ShortID(session.GetId()), session.GetHoldReason(), view.Reset(session.GetLastRunEnd().GetResetsAt())
	now := a.hint("queue resume %s", id)
	switch {
	case session.GetHandedOver():
		return fmt.Sprintf("%s\nMessages wait until that terminal has closed and %s sends them.", reason, now)
	case session.GetResumesAt() != nil:
		return fmt.Sprintf("%s The queue is held until then; %s sends its messages now.", view.Reset(session.GetResumesAt()), now)
	case view.AtLimit(session):
		return fmt.Sprintf("%s\n%s\nThe queue is held, with its messages kept. %s sends them then, and %s now.",
			reason, reset, a.hint("queue resume --at-reset %s", id), now)
	default:
		return fmt.Sprintf("%s\nThe queue is held, with its messages kept. %s sends them.", reason, now)
	}
}
