package agent

import (
	"context"
	"io"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
)

// A History reads what one kind of agent has saved. It writes nothing, and never
// keeps another program from writing. Its methods may be called concurrently. Without
// one there is nothing to import, and a timeline holds only what Homebase saw live.
type History interface {
	// ListConversations returns those that began in one of the target's api.Origins.
	ListConversations(ctx context.Context, target *pb.AgentTarget) ([]*pb.Conversation, error)

	// ReadConversation calls Begin, and then Put for each step that Homebase has not
	// seen live.
	ReadConversation(ctx context.Context, target *pb.AgentTarget, conversationID string, into *Reading) error

	// SavedAt returns when a conversation was last written, or the zero time if that
	// cannot be told at once.
	SavedAt(target *pb.AgentTarget, conversationID string) time.Time

	// OpenOutput opens an output of a conversation or of one of its subagents.
	OpenOutput(ctx context.Context, target *pb.AgentTarget, conversationID string, pointer *pb.ProtocolOutput) (*SavedOutput, error)
}

// A SavedOutput is as much of an output as its agent kept.
type SavedOutput struct {
	*io.SectionReader
	io.Closer
}

// SavedText returns an output that is in memory.
func SavedText(text string) *SavedOutput {
	return &SavedOutput{io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))), io.NopCloser(nil)}
}

// Whole returns all of a tool's result or of a patch, or "" if its row would hold
// it. It cuts the row down to a preview.
func Whole(row *pb.Row) string { return clip(row) }

// NewConversation describes a conversation. Its title is the first line of a text that
// does not stand for an attachment, if there is one.
func NewConversation(kind pb.Agent, conversationID, text string, updatedAt time.Time) *pb.Conversation {
	title := FirstLine(text)
	for line := range strings.Lines(text) {
		if words := FirstLine(line); words != "" && words != "[image]" && words != "[document]" {
			title = words
			break
		}
	}
	return &pb.Conversation{Agent: kind, ThreadId: conversationID, Title: title, UpdatedAt: timestamppb.New(updatedAt)}
}

// NoConversation is the error of a conversation that the agent does not have.
func NoConversation(title, conversationID string) error {
	return fault.NotFound.Because(reason.ConversationNotFound, "%s has no saved conversation %s.", title, conversationID)
}

// Unreadable is the error of a history that could not be read. An error that
// already says more, such as a missing agent's, stays as it is.
func Unreadable(title string, err error) error {
	if !fault.Is(err, fault.Internal) && !fault.Is(err, fault.RunFailed) {
		return err
	}
	return fault.Rejected.Because(reason.HistoryUnreadable, "The history that %s saved cannot be read: %s", title, fault.From(err).Message)
}

// OutputGone is the error of an output that the agent no longer has.
func OutputGone(name string) error {
	return fault.NotFound.Because(reason.OutputNotFound, "This command output is not in the saved %s conversation.", name)
}
