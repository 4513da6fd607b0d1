package agentbridge

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/journal"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
)

const (
	findTimeout = 20 * time.Second
	// outputTimeout is how long a run's end waits for its output to be stored, and
	// stoppedOutputTimeout how long once the run is stopped.
	outputTimeout        = 10 * time.Second
	stoppedOutputTimeout = 300 * time.Millisecond
)

var (
	errStopped     = fault.Canceled.Because("STOPPED", "The run was stopped.")
	errMeshStopped = fault.Canceled.Because("MESH_STOPPED", "Homebase was stopped, which ended this run.")
)

// A runner starts each run once and ends it with exactly one event. It is the
// agent.Host of its runs.
type runner struct {
	*journal.Journal
	artifacts pb.ArtifactServiceClient
	expected  sync.Map // func(*pb.AnswerRequest), by request id
	running   sync.WaitGroup

	mu      sync.Mutex
	runs    map[string]*activeRun // nil once ended, so that a repeat starts nothing
	deleted map[string]bool       // sessions
	closed  bool
}

type activeRun struct {
	sessionID string
	stop      context.CancelCauseFunc
	ended     chan struct{}
}

func newRunner(events *journal.Journal, artifacts pb.ArtifactServiceClient) *runner {
	return &runner{Journal: events, artifacts: artifacts, runs: map[string]*activeRun{}, deleted: map[string]bool{}}
}

// Artifacts implements agent.Host.
func (r *runner) Artifacts() pb.ArtifactServiceClient { return r.artifacts }

// start ignores a turn once the runner is closed. The next epoch finds its
// message absent and sends it again.
func (r *runner) start(ctx context.Context, adapter agent.Adapter, turn *pb.Turn) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, seen := r.runs[turn.GetRunId()]; seen || r.closed || r.deleted[turn.GetSessionId()] {
		return
	}
	run := agent.NewRun(r, turn.GetSessionId(), turn.GetRunId())
	r.launch(ctx, run, func(ctx context.Context) *pb.RunEnded {
		ended := &pb.RunEnded{End: runEnd(ctx, adapter.Run(ctx, turn, run)), Delivery: pb.Delivery_DELIVERY_FOUND}
		if progress := run.Progress(); !progress.Delivered {
			sent := proto.CloneOf(turn)
			sent.AgentThreadId = progress.ThreadID
			ended.Delivery = findMessage(context.WithoutCancel(ctx), adapter, sent)
		}
		if ended.GetDelivery() != pb.Delivery_DELIVERY_FOUND && ended.GetEnd().GetOutcome() == pb.RunOutcome_RUN_OUTCOME_SUCCEEDED {
			ended.End = runEnd(ctx, agent.Refused("The agent", "it ended the turn without taking the message. One of its hooks may have blocked it."))
		}
		return ended
	})
}

// Supervise implements agent.Host.
func (r *runner) Supervise(run *agent.Run, work func(context.Context) error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.closed {
		run.Emit(&pb.Event{Kind: &pb.Event_RunStarted{RunStarted: new(pb.RunStarted)}})
		r.launch(context.Background(), run, func(ctx context.Context) *pb.RunEnded {
			return &pb.RunEnded{End: runEnd(ctx, work(ctx))}
		})
	}
}

// launch needs r.mu held.
func (r *runner) launch(ctx context.Context, run *agent.Run, work func(context.Context) *pb.RunEnded) {
	ctx, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	active := &activeRun{run.SessionID(), stop, make(chan struct{})}
	r.runs[run.ID()] = active
	r.running.Go(func() {
		defer stop(nil)
		slog.InfoContext(ctx, "run started", "run", run.ID())
		ended := work(ctx)
		awaitOutputs(ctx, run)
		ended.End.Usage = run.Progress().Usage
		run.Emit(&pb.Event{Kind: &pb.Event_RunEnded{RunEnded: ended}})
		slog.InfoContext(ctx, "run ended", "run", run.ID(), "outcome", ended.GetEnd().GetOutcome().String(), "reason", ended.GetEnd().GetReason())

		r.mu.Lock()
		defer r.mu.Unlock()
		r.runs[run.ID()] = nil
		close(active.ended)
	})
}

func awaitOutputs(ctx context.Context, run *agent.Run) {
	waiting, cancel := context.WithTimeout(context.WithoutCancel(ctx), outputTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(stoppedOutputTimeout, cancel) })()
	run.AwaitOutputs(waiting)
}

// endSession stops a session's runs, and lets it start no more.
func (r *runner) endSession(ctx context.Context, sessionID string) (err error) {
	var open []string
	r.mu.Lock()
	r.deleted[sessionID] = true
	for id, active := range r.runs {
		if active != nil && active.sessionID == sessionID {
			open = append(open, id)
		}
	}
	r.mu.Unlock()
	for _, id := range open {
		err = errors.Join(err, r.stop(ctx, sessionID, id))
	}
	return err
}

func (r *runner) stop(ctx context.Context, sessionID, runID string) error {
	r.mu.Lock()
	if _, seen := r.runs[runID]; !seen && !r.closed {
		// The stop has overtaken the start, which will now find the id taken.
		r.launch(ctx, agent.NewRun(r, sessionID, runID), func(ctx context.Context) *pb.RunEnded {
			<-ctx.Done()
			return &pb.RunEnded{End: runEnd(ctx, ctx.Err()), Delivery: pb.Delivery_DELIVERY_ABSENT}
		})
	}
	active := r.runs[runID]
	r.mu.Unlock()
	if active == nil {
		return nil
	}

	restore := r.Lift()
	go func() {
		<-active.ended
		restore()
	}()
	active.stop(errStopped)
	select {
	case <-active.ended:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// close ends every run. It does not wait for the agents to agree.
func (r *runner) close(killAgents func()) {
	r.mu.Lock()
	r.closed = true
	for _, active := range r.runs {
		if active != nil {
			active.stop(errMeshStopped)
		}
	}
	r.mu.Unlock()
	killAgents()
	r.running.Wait()
}

// Expect implements agent.Host.
func (r *runner) Expect(requestID string, answered func(*pb.AnswerRequest)) (cancel func() bool) {
	r.expected.Store(requestID, answered)
	return func() bool {
		_, open := r.expected.LoadAndDelete(requestID)
		return open
	}
}

func (r *runner) answer(answer *pb.AnswerRequest) {
	if answered, open := r.expected.LoadAndDelete(answer.GetRequestId()); open {
		answered.(func(*pb.AnswerRequest))(answer)
	}
}

func runEnd(ctx context.Context, err error) *pb.RunEnd {
	outcome := pb.RunOutcome_RUN_OUTCOME_FAILED
	if cause := context.Cause(ctx); cause != nil {
		outcome, err = pb.RunOutcome_RUN_OUTCOME_INTERRUPTED, cause
	}
	if err == nil {
		return &pb.RunEnd{Outcome: pb.RunOutcome_RUN_OUTCOME_SUCCEEDED}
	}
	if limit, ok := errors.AsType[*agent.UsageLimitError](err); ok {
		end := &pb.RunEnd{Outcome: pb.RunOutcome_RUN_OUTCOME_USAGE_LIMIT, Reason: "USAGE_LIMIT", Message: limit.Message}
		if limit.ResetsAt > 0 {
			end.ResetsAt = timestamppb.New(time.Unix(limit.ResetsAt, 0))
		}
		return end
	}
	failure := fault.From(err)
	return &pb.RunEnd{Outcome: outcome, Reason: failure.Reason, Message: agent.Text(fmt.Appendf(nil, "%.4000s", failure.Message))}
}

func findMessage(ctx context.Context, adapter agent.Adapter, turn *pb.Turn) pb.Delivery {
	if turn.GetAgentThreadId() == "" {
		return pb.Delivery_DELIVERY_ABSENT // No message is sent before its thread is bound.
	}
	ctx, cancel := context.WithTimeout(ctx, findTimeout)
	defer cancel()
	switch found, err := adapter.HasMessage(ctx, turn); {
	case err != nil:
		slog.WarnContext(ctx, "could not read an agent's history", "run", turn.GetRunId(), "reason", fault.From(err).Reason)
		return pb.Delivery_DELIVERY_UNCERTAIN
	case found:
		return pb.Delivery_DELIVERY_FOUND
	default:
		return pb.Delivery_DELIVERY_ABSENT
	}
}
