package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
)

// startTimeout is how long stop waits for a run that is about to start.
const startTimeout = 5 * time.Second

func (a *app) sessionsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "sessions", Short: "List sessions, the most recently active first", Args: cobra.NoArgs,
		RunE: a.connected(func(ctx context.Context, c *client, _ []string) error {
			all, request := new(pb.ListSessionsResponse), new(pb.ListSessionsRequest)
			for more := true; more; more = request.GetPageToken() != "" {
				page, err := c.ListSessions(ctx, request)
				if err != nil {
					return err
				}
				all.Sessions, request.PageToken = append(all.Sessions, page.GetSessions()...), page.GetNextPageToken()
			}
			return a.show(all, func() { a.printSessions(all.GetSessions()) })
		}),
	}
}

func (a *app) printSessions(sessions []*pb.Session) {
	if len(sessions) == 0 {
		a.err.Line(view.Plain, "There are no sessions yet. Start one with %s.", a.hint(`run --agent codex "..."`))
		return
	}
	rows := [][]string{{"ID", "AGENT", "STATE", "ACTIVE", "FOLDER", "TITLE"}}
	for _, s := range sessions {
		rows = append(rows, []string{
			view.ShortID(s.GetId()), view.Name(s.GetAgent()), sessionState(s),
			s.GetActiveAt().AsTime().Local().Format("Jan _2 15:04"), s.GetProjectDirectory(), s.GetTitle(),
		})
	}
	a.out.Table(rows)
}

func sessionState(s *pb.Session) string {
	idle, outcome := s.GetState() == pb.SessionState_SESSION_STATE_IDLE, s.GetLastRunEnd().GetOutcome()
	switch {
	case idle && s.GetQueueHeld():
		return "held"
	case idle && len(s.GetBackgroundRunIds()) > 0:
		return "background"
	case idle && outcome > pb.RunOutcome_RUN_OUTCOME_SUCCEEDED:
		return view.Name(outcome)
	case s.GetActiveRun().GetRetrying() != "":
		return "retrying"
	default:
		return view.Name(s.GetState())
	}
}

// messageFlags are the options of one message.
type messageFlags struct {
	operationID string
	fast        bool
	attach      []string
}

func (f *messageFlags) add(command *cobra.Command) {
	command.Flags().BoolVar(&f.fast, "fast", false, "use the model's faster, dearer tier (Codex)")
	command.Flags().StringArrayVarP(&f.attach, "attach", "a", nil, "send this `file` too; an image is shown to the model")
}

// readText needs no text for a message that has attachments.
func (f *messageFlags) readText(ctx context.Context, a *app, args []string) (string, error) {
	if len(args) == 0 && len(f.attach) > 0 {
		return "", nil
	}
	return a.readText(ctx, args)
}

func (f *messageFlags) submit(ctx context.Context, c *client, progress *view.Screen, sessionID, text string) (*pb.SubmitResponse, error) {
	request := &pb.SubmitRequest{AppSessionId: sessionID, OperationId: cmp.Or(f.operationID, uuid.NewString()), Text: text}
	if f.fast {
		request.SpeedMode = pb.SpeedMode_SPEED_MODE_FAST
	}
	for _, path := range f.attach {
		id, err := c.upload(ctx, progress, sessionID, path)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(request.GetAttachmentIds(), id) {
			request.AttachmentIds = append(request.AttachmentIds, id)
		}
	}
	return c.Submit(ctx, request)
}

func (a *app) sendCommand() *cobra.Command {
	var message messageFlags
	command := &cobra.Command{
		Use: "send SESSION [TEXT | -]...", Short: "Queue a message and print its id", Args: cobra.MinimumNArgs(1),
	}
	message.add(command)
	command.Flags().StringVar(&message.operationID, "operation-id", "", "a `UUID` that makes sending the same message again harmless")
	return a.onSession(command, func(ctx context.Context, c *client, session *pb.Session, args []string) error {
		text, err := message.readText(ctx, a, args)
		if err != nil {
			return err
		}
		submitted, err := message.submit(ctx, c, a.progress(), session.GetId(), text)
		if err != nil {
			return err
		}
		return a.show(submitted, func() {
			a.out.Line(view.Plain, "%s", submitted.GetReceipt().GetMessageId())
			a.warnIfHeld(session)
		})
	})
}

func (a *app) warnIfHeld(session *pb.Session) {
	if session.GetQueueHeld() {
		a.err.Line(view.Yellow, "%s", view.Prose(a.heldAdvice(session.GetId(), session.GetHoldReason())))
	}
}

func (a *app) heldAdvice(sessionID, reason string) string {
	return fmt.Sprintf("%s\nThe queue is held, with its messages kept. %s sends them.", reason, a.hint("queue resume %s", view.ShortID(sessionID)))
}

func (a *app) stopCommand() *cobra.Command {
	command := &cobra.Command{Use: "stop SESSION", Short: "Stop the run in progress, or else the background work", Args: cobra.ExactArgs(1)}
	return a.onSession(command, func(ctx context.Context, c *client, session *pb.Session, _ []string) (err error) {
		starting := func() bool {
			return session.GetState() == pb.SessionState_SESSION_STATE_RUNNING && session.GetActiveRun() == nil
		}
		for giveUp := time.Now().Add(startTimeout); starting() && time.Now().Before(giveUp); {
			pause(ctx, pollInterval)
			if session, err = c.session(ctx, session.GetId()); err != nil {
				return err
			}
		}
		stopped, err := c.stop(ctx, session)
		if err != nil {
			return err
		}
		if session, err = c.session(ctx, session.GetId()); err != nil {
			return err
		}
		return a.show(new(pb.InterruptResponse), func() {
			switch {
			case !stopped:
				a.out.Line(view.Plain, "Nothing is running.")
			case len(session.GetBackgroundRunIds()) > 0:
				a.out.Line(view.Plain, "Stopped. Earlier background work goes on; stop again to end that too.")
			default:
				a.out.Line(view.Plain, "Stopped.")
			}
			a.warnIfHeld(session)
		})
	})
}

// stop stops the run in progress or, if there is none, the background work.
func (c *client) stop(ctx context.Context, session *pb.Session) (stopped bool, err error) {
	switch background := session.GetBackgroundRunIds(); {
	case session.GetActiveRun() != nil:
		_, err = c.Interrupt(ctx, &pb.InterruptRequest{AppSessionId: session.GetId(), RunId: session.GetActiveRun().GetId()})
	case len(background) > 0:
		_, err = c.StopBackground(ctx, &pb.StopBackgroundRequest{AppSessionId: session.GetId(), RunId: background[0]})
	default:
		return false, nil
	}
	return true, err
}
