package agentbridge

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
)

const findTimeout = 20 * time.Second

func runEnd(ctx context.Context, err error) *pb.RunEnd {
	outcome := pb.RunOutcome_RUN_OUTCOME_FAILED
	if cause := context.Cause(ctx); cause != nil {
		outcome, err = pb.RunOutcome_RUN_OUTCOME_INTERRUPTED, cause
	}
	if err == nil {
		return &pb.RunEnd{Outcome: pb.RunOutcome_RUN_OUTCOME_SUCCEEDED}
	}
	if limit, ok := errors.AsType[*agent.UsageLimitError](err); ok {
		end := &pb.RunEnd{Outcome: pb.RunOutcome_RUN_OUTCOME_USAGE_LIMIT, Reason: string(reason.UsageLimit), Message: endMessage(limit.Message), RateLimited: limit.RateLimited}
		if limit.ResetsAt > 0 {
			end.ResetsAt = timestamppb.New(time.Unix(limit.ResetsAt, 0))
		}
		return end
	}
	failure := fault.From(err)
	return &pb.RunEnd{Outcome: outcome, Reason: string(failure.Reason), Message: endMessage(failure.Message)}
}

// endMessage bounds what an agent or its provider said, which every list of sessions
// carries.
func endMessage(text string) string { return agent.Text(fmt.Appendf(nil, "%.4000s", text)) }

func findMessage(ctx context.Context, adapter agent.Adapter, spec *pb.RunSpec) pb.Delivery {
	if spec.GetAgentThreadId() == "" {
		return pb.Delivery_DELIVERY_ABSENT // No message is sent before its conversation is bound.
	}
	finder, ok := adapter.(agent.MessageFinder)
	if !ok {
		return pb.Delivery_DELIVERY_UNCERTAIN
	}
	ctx, cancel := context.WithTimeout(ctx, findTimeout)
	defer cancel()
	found, err := finder.HasMessage(ctx, spec)
	switch {
	case err != nil:
		slog.WarnContext(ctx, "could not read an agent's history", "run", spec.GetRunId(), "reason", fault.From(err).Reason)
		return pb.Delivery_DELIVERY_UNCERTAIN
	case found:
		return pb.Delivery_DELIVERY_FOUND
	default:
		return pb.Delivery_DELIVERY_ABSENT
	}
}

// leftToNextEpoch holds for a message that a stopping mesh could not look for, since
// it starts no agent to ask. The next one can, which spares the user the decision.
func leftToNextEpoch(ctx context.Context, delivery pb.Delivery) bool {
	return delivery == pb.Delivery_DELIVERY_UNCERTAIN && errors.Is(context.Cause(ctx), errMeshStopped)
}
