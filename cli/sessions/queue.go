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
	const listing = "List the messages that have not reached the agent"
	command := cli.OnSession(&cobra.Command{Use: "queue SESSION", Short: "List, edit, cancel or resume queued messages", Args: cobra.ExactArgs(1), Annotations: cli.AlsoRemote()}, listQueue)
	command.AddCommand(
		cli.OnSession(&cobra.Command{Use: "list SESSION", Short: listing, Args: cobra.ExactArgs(1), Annotations: cli.AlsoRemote()}, listQueue),
		cli.OnSession(&cobra.Command{Use: "edit SESSION MESSAGE [TEXT | -]...", Short: "Replace a waiting message's text", Args: cobra.MinimumNArgs(2), Annotations: cli.AlsoRemote()}, editMessage),
		cli.OnSession(&cobra.Command{Use: "cancel SESSION MESSAGE", Short: "Take a message out of the queue", Args: cobra.ExactArgs(2), Annotations: cli.AlsoRemote()}, cancelMessage),
		resumeQueueCommand(),
	)
	return command
}

func listQueue(ctx context.Context, e *cli.Env, c *client.Client, session *pb.Session, _ []string) error {
	queue, err := c.ListMessages(ctx, &pb.ListMessagesRequest{AppSessionId: session.GetId()})
	if err != nil {
		return err
	}
	return e.Show(queue, func() {
		defer offerToContinue(e, session)
		defer warnIfHeld(e, session)
		if len(queue.GetMessages()) == 0 {
			e.Err.Line(view.Plain, "The queue is empty.")
			return
		}
		rows := [][]string{{"ID", "STATE", "TEXT"}}
		for _, message := range queue.GetMessages() {
			rows = append(rows, []string{view.ShortID(message.GetId()), view.Name(message.GetState()), view.Excerpt(view.WithAttachments(message.GetText(), message.GetAttachments()))})
		}
		e.Out.Table(rows)
	})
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
			return cli.WithAdvice(err, "The flag for that is --resend-uncertain.")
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
		e.Err.Line(view.Yellow, "%s", view.Prose(heldAdvice(e, session)))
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
	id, reason, reset := view.ShortID(session.GetId()), session.GetHoldReason(), view.Reset(session.GetLastRunEnd().GetResetsAt())
	now := e.Hint("queue resume %s", id)
	switch {
	case session.GetHandedOver():
		return fmt.Sprintf("%s\nMessages wait until that terminal has closed and %s sends them.", reason, now)
	case session.GetResumesAt() != nil:
		return fmt.Sprintf("%s The queue is held until then; %s sends its messages now.", view.Reset(session.GetResumesAt()), now)
	case view.AtLimit(session):
		return fmt.Sprintf("%s\n%s\nThe queue is held, with its messages kept. %s sends them then, and %s now.",
			reason, reset, e.Hint("queue resume --at-reset %s", id), now)
	default:
		return fmt.Sprintf("%s\nThe queue is held, with its messages kept. %s sends them.", reason, now)
	}
}
