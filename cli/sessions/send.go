package sessions

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"
	"google.golang.org/grpc"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
)

// messageFlags are the options of one message.
type messageFlags struct {
	operationID string
	fast        bool
	ignoreLimit bool
	attach      []string
	steer       bool
	replaces    string
}

func (f *messageFlags) add(command *cobra.Command) {
	command.Flags().BoolVar(&f.fast, "fast", false, "use the model's faster, more expensive tier ("+cli.AgentTitles("and", pb.Capability_CAPABILITY_SPEED_MODE)+")")
	command.Flags().BoolVar(&f.ignoreLimit, "ignore-limit", false, "send it even though the session's usage limit has not reset")
	command.Flags().StringArrayVarP(&f.attach, "attach", "a", nil, "send this `file` too; an image is shown to the model")
	cli.WithEncodingFlag(command)
}

// text reads the message, which may be left out if it has attachments.
func (f *messageFlags) text(ctx context.Context, e *cli.Env, args []string) (string, error) {
	if len(args) == 0 && len(f.attach) > 0 {
		return "", nil
	}
	return e.ReadText(ctx, args)
}

func (f *messageFlags) submit(ctx context.Context, c *client.Client, progress *view.Screen, sessionID, text string) (*pb.SubmitResponse, error) {
	request := &pb.SubmitRequest{
		AppSessionId: sessionID, OperationId: cmp.Or(f.operationID, uuid.NewString()),
		Text: text, ReplaceMessageId: f.replaces, IgnoreLimit: f.ignoreLimit,
	}
	if f.steer {
		request.SendMode = pb.SendMode_SEND_MODE_STEER
	}
	if f.fast {
		request.SpeedMode = pb.SpeedMode_SPEED_MODE_FAST
	}
	for _, path := range f.attach {
		name := strings.ToValidUTF8(view.OneLine(filepath.Base(path)), "_")
		id, err := c.Upload(ctx, sessionID, path, name, progress.Bar(name))
		if err != nil {
			return nil, err
		}
		if !slices.Contains(request.GetAttachmentIds(), id) {
			request.AttachmentIds = append(request.AttachmentIds, id)
		}
	}
	return callWithGrace(ctx, c.Submit, request)
}

// callWithGrace lets a call that is under way at Ctrl-C go on for a moment. It may have
// taken effect, which only its response can tell.
func callWithGrace[Q, R any](ctx context.Context, call func(context.Context, Q, ...grpc.CallOption) (*R, error), request Q) (*R, error) {
	const grace = 2 * time.Second
	if ctx.Err() != nil {
		return nil, fault.Canceled.New("Nothing was sent.")
	}
	calling, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	response, err := call(calling, request)
	if err != nil && calling.Err() != nil {
		return nil, fault.Canceled.New("The call was cancelled before Homebase had answered, and may have taken effect.")
	}
	return response, err
}

// Send returns `homebase send`.
func Send() *cobra.Command {
	var message messageFlags
	command := &cobra.Command{
		Use: "send SESSION [TEXT | -]...", Short: "Queue a message and print its id", Args: cobra.MinimumNArgs(1),
		Annotations: cli.AlsoRemote(),
		Example: `  homebase send 3f2a "Then update the docs"
  homebase send 3f2a --steer "Leave the tests alone"
  homebase send 3f2a --replace last "Use a map instead"
  homebase send 3f2a /compact`,
	}
	message.add(command)
	command.Flags().BoolVar(&message.steer, "steer", false, "join the run in progress instead of waiting for its end")
	command.Flags().StringVar(&message.replaces, "replace", "",
		"take back the sent `message` with this id, or 'last', and all that followed it; files are not restored ("+
			cli.AgentTitles("and", pb.Capability_CAPABILITY_REPLACE_MESSAGE)+")")
	command.Flags().StringVar(&message.operationID, "operation-id", "", "a `UUID` that makes sending the same message again harmless")
	command.MarkFlagsMutuallyExclusive("steer", "replace")
	_ = command.RegisterFlagCompletionFunc("replace", cobra.FixedCompletions([]string{lastMessage}, cobra.ShellCompDirectiveNoFileComp))

	return cli.OnSession(command, func(ctx context.Context, e *cli.Env, c *client.Client, session *pb.Session, args []string) (err error) {
		var replaced *pb.Row
		if command.Flags().Changed("replace") {
			if replaced, err = sentMessage(ctx, c, session, message.replaces); err != nil {
				return err
			}
			message.replaces = replaced.GetId()
		}
		text, err := message.text(ctx, e, args)
		if err != nil {
			return err
		}
		submitted, err := message.submit(ctx, c, e.Progress(), session.GetId(), text)
		if err != nil {
			return err
		}
		return e.Show(submitted, func() {
			e.Out.Line(view.Plain, "%s", submitted.GetReceipt().GetMessageId())
			if replaced != nil {
				e.Err.Line(view.Yellow, "It replaces “%s” and all that followed. Files are not restored.", view.Excerpt(replaced.GetUserMessage().GetText()))
			}
			if message.steer && session.GetState() == pb.SessionState_SESSION_STATE_IDLE {
				e.Err.Line(view.Dim, "There is no run to steer, so it was queued.")
			}
			warnIfHeldNow(ctx, e, c, session)
		})
	})
}

// lastMessage stands for the id of the latest message.
const lastMessage = "last"

// sentMessage finds the row of a user's message.
func sentMessage(ctx context.Context, c *client.Client, session *pb.Session, prefix string) (*pb.Row, error) {
	if prefix == lastMessage {
		// The session's count leaves out blocked messages.
		queue, err := c.ListMessages(ctx, &pb.ListMessagesRequest{AppSessionId: session.GetId()})
		if err != nil {
			return nil, err
		}
		if len(queue.GetMessages()) > 0 {
			return nil, fault.Invalid.New("The last message is still in the queue, where it can be edited. To replace a sent one, give its id.")
		}
	}
	var sent []*pb.Row
	for page, err := range c.RowPages(ctx, session.GetId(), "") {
		if err != nil {
			return nil, err
		}
		sent = append(sent, slices.DeleteFunc(page.GetRows(), func(row *pb.Row) bool { return row.GetUserMessage() == nil })...)
		if prefix == lastMessage && len(sent) > 0 {
			return sent[len(sent)-1], nil
		}
	}
	if len(sent) == 0 {
		return nil, fault.NotFound.New("No message has been sent in this session yet.")
	}
	return client.ByPrefix(sent, (*pb.Row).GetId, "sent message", prefix)
}
