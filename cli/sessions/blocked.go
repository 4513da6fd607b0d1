package sessions

import (
	"context"
	"fmt"
	"slices"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
)

func isBlocked(message *pb.Message) bool {
	return message.GetState() == pb.MessageState_MESSAGE_STATE_BLOCKED
}

// blockedAdvice gives a hook's words, and what can be done with the message.
func blockedAdvice(e *cli.Env, sessionID string, message *pb.Message) string {
	ids := view.ShortID(sessionID) + " " + view.ShortID(message.GetId())
	return fmt.Sprintf("%s\nIt is kept in the queue. %s sends it with a new text, and %s drops it.",
		message.GetReason(), e.Hint(`queue edit %s "..."`, ids), e.Hint("queue cancel %s", ids))
}

// blockedError is the error for a message that a hook has blocked.
func blockedError(e *cli.Env, session *pb.Session, message *pb.Message) error {
	advice := blockedAdvice(e, session.GetId(), message)
	if session.GetHoldKind() == pb.HoldKind_HOLD_KIND_BLOCKED {
		advice += "\n" + passAdvice(e, session.GetId())
	}
	return fault.RunFailed.Because(reason.PromptBlocked, "%s", advice)
}

func passAdvice(e *cli.Env, sessionID string) string {
	return fmt.Sprintf("The other messages are held. %s sends them without the blocked one.", e.Hint("queue resume %s", view.ShortID(sessionID)))
}

// blockedIn returns the message or steer of a turn that is still blocked, or nil.
func blockedIn(ctx context.Context, c *client.Client, sessionID string, ended *pb.Turn) (*pb.Message, error) {
	queue, err := c.ListMessages(ctx, &pb.ListMessagesRequest{AppSessionId: sessionID})
	for _, message := range queue.GetMessages() {
		if isBlocked(message) && slices.Contains(ended.GetRunIds(), message.GetRunId()) {
			return message, nil
		}
	}
	return nil, err
}
