package agentbridge

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/byterange"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/search"
)

// history implements HistoryService.
type history struct{ adapters Adapters }

func (h history) of(target *pb.AgentTarget) (agent.History, error) {
	adapter, err := h.adapters.of(target.GetAgent())
	if saved, ok := adapter.(agent.History); ok {
		return saved, nil
	}
	return noHistory{}, err
}

func (h history) ListConversations(ctx context.Context, request *pb.ListConversationsRequest) (*pb.ListConversationsResponse, error) {
	saved, err := h.of(request.GetTarget())
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, inspectTimeout)
	defer cancel()
	conversations, err := saved.ListConversations(ctx, request.GetTarget())
	slices.SortStableFunc(conversations, func(a, b *pb.Conversation) int {
		return b.GetUpdatedAt().AsTime().Compare(a.GetUpdatedAt().AsTime())
	})
	return &pb.ListConversationsResponse{Conversations: conversations}, err
}

func (h history) ReadConversation(request *pb.ReadConversationRequest, stream pb.HistoryService_ReadConversationServer) error {
	saved, err := h.of(request.GetTarget())
	if err != nil {
		return err
	}
	reading := agent.NewReading(request, stream.Send)
	if err := saved.ReadConversation(stream.Context(), request.GetTarget(), request.GetThreadId(), reading); err != nil {
		return err
	}
	return reading.Flush()
}

func (h history) StatConversation(_ context.Context, request *pb.StatConversationRequest) (*pb.StatConversationResponse, error) {
	saved, err := h.of(request.GetTarget())
	if err != nil {
		return nil, err
	}
	response := new(pb.StatConversationResponse)
	if at := saved.SavedAt(request.GetTarget(), request.GetThreadId()); !at.IsZero() {
		response.SavedAt = timestamppb.New(at)
	}
	return response, nil
}

func (h history) ReadSavedOutput(ctx context.Context, request *pb.ReadSavedOutputRequest) (*pb.ReadSavedOutputResponse, error) {
	content, err := h.open(ctx, request.GetTarget(), request.GetThreadId(), request.GetRead())
	if err != nil {
		return nil, err
	}
	defer content.Close()
	byteRange, err := byterange.Read(content.SectionReader, true, request.GetRead())
	return &pb.ReadSavedOutputResponse{Range: byteRange}, err
}

func (h history) SearchSavedOutput(ctx context.Context, request *pb.SearchSavedOutputRequest) (*pb.SearchSavedOutputResponse, error) {
	content, err := h.open(ctx, request.GetTarget(), request.GetThreadId(), request.GetSearch())
	if err != nil {
		return nil, err
	}
	defer content.Close()
	page, err := search.Page(content.SectionReader, request.GetSearch(), time.Now().Add(search.PageTimeout))
	return &pb.SearchSavedOutputResponse{Page: page}, err
}

// An outputRequest is a read or a search.
type outputRequest interface {
	GetCommandOutput() *pb.CommandOutput
	GetPart() pb.OutputPart
}

func (h history) open(ctx context.Context, target *pb.AgentTarget, conversationID string, request outputRequest) (*agent.SavedOutput, error) {
	saved, err := h.of(target)
	if err != nil {
		return nil, err
	}
	if request.GetPart() != pb.OutputPart_OUTPUT_PART_UNSPECIFIED {
		return nil, fault.NotFound.Because(reason.NoSuchPart, "An imported output has no separate ends. It is all that the agent kept.")
	}
	return saved.OpenOutput(ctx, target, conversationID, request.GetCommandOutput().GetProtocolOutput())
}

// noHistory stands in for an adapter that is not an agent.History.
type noHistory struct{}

func (noHistory) ListConversations(context.Context, *pb.AgentTarget) ([]*pb.Conversation, error) {
	return nil, nil
}

func (noHistory) ReadConversation(context.Context, *pb.AgentTarget, string, *agent.Reading) error {
	return fault.NotFound.Because(reason.ConversationNotFound, "Homebase cannot read the conversations that this agent saves.")
}

func (noHistory) SavedAt(*pb.AgentTarget, string) time.Time { return time.Time{} }

func (noHistory) OpenOutput(context.Context, *pb.AgentTarget, string, *pb.ProtocolOutput) (*agent.SavedOutput, error) {
	return nil, fault.NotFound.Because(reason.OutputNotFound, "Homebase cannot read the output that this agent saves.")
}
