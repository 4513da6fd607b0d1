package cli

import (
	"context"

	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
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
		a.resumeCommand(),
	)
	return command
}

func (a *app) listQueue(ctx context.Context, c *client, session *pb.Session, _ []string) error {
	queue, err := c.ListMessages(ctx, &pb.ListMessagesRequest{AppSessionId: session.GetId()})
	if err != nil {
		return err
	}
	return a.show(queue, func() {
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
		a.warnIfHeld(session)
	})
}

func (a *app) resumeCommand() *cobra.Command {
	var resend bool
	command := &cobra.Command{Use: "resume SESSION", Short: "Release a held queue", Args: cobra.ExactArgs(1)}
	command.Flags().BoolVar(&resend, "resend-uncertain", false, "also send messages that may already have reached the agent")
	return a.onSession(command, func(ctx context.Context, c *client, session *pb.Session, _ []string) error {
		resumed, err := c.ResumeQueue(ctx, &pb.ResumeQueueRequest{AppSessionId: session.GetId(), ResendUncertain: resend})
		if fault.Is(err, fault.Rejected) {
			return withAdvice(err, "The flag for that is --resend-uncertain.")
		} else if err != nil {
			return err
		}
		return a.show(resumed, func() { a.out.Line(view.Plain, "Resumed.") })
	})
}
