package agentbridge

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/child"
	"github.com/homebase/homebase/agentbridge/journal"
	"github.com/homebase/homebase/agentbridge/registry"
	"github.com/homebase/homebase/agentbridge/tools"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/proc"
)

const inspectTimeout = 30 * time.Second

// bridge implements BridgeService.
type bridge struct {
	epoch    string
	adapters Adapters
	events   *journal.Journal
	runs     *runner
	tools    *tools.Server
}

// Attach sends a batch only when the one before is stored. Whatever happens in
// the meantime forms the next, so a burst costs few flushes and a lone event no
// delay.
func (b *bridge) Attach(stream pb.BridgeService_AttachServer) error {
	for greeted := false; ; greeted = true {
		cursor, err := stream.Recv()
		if err != nil {
			return err
		}
		if cursor.GetEpoch() == b.epoch {
			b.events.Confirm(cursor.GetStored())
		}
		if !greeted {
			if err := stream.Send(&pb.AttachResponse{Epoch: b.epoch, BootId: proc.BootID()}); err != nil {
				return err
			}
		}
		batch, err := b.events.Next(stream.Context())
		if err != nil {
			return err
		}
		if err := stream.Send(&pb.AttachResponse{Events: batch}); err != nil {
			return err
		}
	}
}

func (b *bridge) InspectAgent(ctx context.Context, request *pb.InspectAgentRequest) (*pb.InspectAgentResponse, error) {
	adapter, err := b.adapters.of(request.GetTarget().GetAgent())
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, inspectTimeout)
	defer cancel()
	described := registry.Lookup(request.GetTarget().GetAgent())
	status := &pb.AgentStatus{Agent: described.ID, Capabilities: described.Capabilities, PreferEnvironment: request.GetTarget().GetPreferEnvironment()}
	if err := adapter.Inspect(ctx, request.GetTarget(), status); err != nil {
		child.NoteProblem(status, err)
	}
	return &pb.InspectAgentResponse{Status: status}, nil
}

func (b *bridge) InspectCommands(ctx context.Context, request *pb.InspectCommandsRequest) (*pb.InspectCommandsResponse, error) {
	adapter, err := b.adapters.of(request.GetTarget().GetAgent())
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, inspectTimeout)
	defer cancel()
	commands, err := adapter.Commands(ctx, request.GetTarget())
	commands = append(commands, agent.Clear())
	slices.SortFunc(commands, func(a, b *pb.SlashCommand) int { return strings.Compare(a.GetName(), b.GetName()) })
	return &pb.InspectCommandsResponse{Commands: commands}, err
}

func (b *bridge) ReleaseConversation(ctx context.Context, request *pb.ReleaseConversationRequest) (*pb.ReleaseConversationResponse, error) {
	adapter, err := b.adapters.of(request.GetTarget().GetAgent())
	if err != nil {
		return nil, err
	}
	releaser, ok := adapter.(agent.Releaser)
	if !ok {
		return nil, fault.Rejected.Because(reason.CapabilityMissing, "This session's agent cannot open it in its own terminal.")
	}
	ctx, cancel := context.WithTimeout(ctx, inspectTimeout)
	defer cancel()
	launch, err := releaser.Release(ctx, request.GetSessionId(), request.GetTarget(), request.GetAgentThreadId())
	return &pb.ReleaseConversationResponse{Launch: launch}, err
}

func (b *bridge) StartRun(ctx context.Context, request *pb.StartRunRequest) (*pb.StartRunResponse, error) {
	adapter, err := b.adapterFor(request.GetEpoch(), request.GetSpec())
	if err != nil {
		return nil, err
	}
	b.runs.start(ctx, adapter, request.GetSpec())
	return new(pb.StartRunResponse), nil
}

func (b *bridge) SteerRun(_ context.Context, request *pb.SteerRunRequest) (*pb.SteerRunResponse, error) {
	if _, err := b.adapterFor(request.GetEpoch(), request.GetSpec()); err != nil {
		return nil, err
	}
	b.runs.steer(request.GetSpec())
	return new(pb.SteerRunResponse), nil
}

func (b *bridge) adapterFor(epoch string, spec *pb.RunSpec) (agent.Adapter, error) {
	if epoch != b.epoch {
		return nil, fault.Conflict.Because(reason.EpochEnded, "The agentbridge that this run was meant for has stopped.")
	}
	return b.adapters.of(spec.GetTarget().GetAgent())
}

func (b *bridge) StopRun(ctx context.Context, request *pb.StopRunRequest) (*pb.StopRunResponse, error) {
	if request.GetEpoch() != b.epoch {
		return new(pb.StopRunResponse), nil
	}
	return new(pb.StopRunResponse), b.runs.stop(ctx, request.GetSessionId(), request.GetRunId())
}

func (b *bridge) SetMode(ctx context.Context, request *pb.SetModeRequest) (*pb.SetModeResponse, error) {
	adapter, err := b.adapters.of(request.GetAgent())
	if err != nil {
		return nil, err
	}
	// A caller that dies must not leave the work half ended.
	return new(pb.SetModeResponse), b.runs.setMode(context.WithoutCancel(ctx), adapter, request)
}

func (b *bridge) EndSession(ctx context.Context, request *pb.EndSessionRequest) (*pb.EndSessionResponse, error) {
	restore := b.events.Lift()
	defer restore()
	if request.GetDeleted() {
		if err := b.runs.endSession(ctx, request.GetSessionId()); err != nil {
			return nil, err
		}
		b.tools.Forget(request.GetSessionId())
	}
	for _, adapter := range b.adapters {
		adapter.EndSession(ctx, request.GetSessionId())
	}
	return new(pb.EndSessionResponse), nil
}

func (b *bridge) Answer(_ context.Context, request *pb.AnswerRequest) (*pb.AnswerResponse, error) {
	return &pb.AnswerResponse{First: b.runs.answer(request)}, nil
}

func (b *bridge) FindMessage(ctx context.Context, request *pb.FindMessageRequest) (*pb.FindMessageResponse, error) {
	adapter, err := b.adapters.of(request.GetSpec().GetTarget().GetAgent())
	if err != nil {
		return nil, err
	}
	return &pb.FindMessageResponse{Delivery: findMessage(ctx, adapter, request.GetSpec())}, nil
}
