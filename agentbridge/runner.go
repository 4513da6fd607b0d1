package agentbridge

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/awake"
	"github.com/homebase/homebase/agentbridge/journal"
	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/internal/fault"
	"github.com/homebase/homebase/internal/wait"
)

const (
	// outputTimeout is how long a run's end waits for its output to be stored, and
	// stoppedOutputTimeout how long once the run is stopped.
	outputTimeout        = 10 * time.Second
	stoppedOutputTimeout = 300 * time.Millisecond
)

var (
	errStopped     = fault.Canceled.Because(reason.Stopped, "The run was stopped.")
	errMeshStopped = fault.Canceled.Because(reason.MeshStopped, "Homebase was stopped, which ended this run.")
)

// A runner starts each run once and ends it with exactly one event. It is the
// agent.Host of its runs.
//
// A run id is unknown, then active (in runs), then past. Three things make it active:
// start, the agent itself through Supervise, and a stop that has overtaken its start.
// outbox may repeat any call, so none starts anything for an id that is active or past.
// Once closed, the runner starts nothing at all.
type runner struct {
	*journal.Journal
	artifacts pb.ArtifactServiceClient
	adapters  Adapters
	running   sync.WaitGroup
	awake     awake.Guard
	followUps followUps
	problems  agent.KnownProblems
	expected  sync.Map // *expectation, by request id
	// modeChanges has a channel for each session whose mode is changing, closed when it has.
	modeChanges sync.Map

	mu   sync.Mutex // guards the rest, and is taken before any Run's
	runs map[string]*activeRun
	// earlyModes are for runs whose start a change of mode has overtaken.
	earlyModes      map[string]pb.PermissionMode
	past            pastIDs
	deletedSessions pastIDs
	closed          bool
}

type activeRun struct {
	*agent.Run
	stop    context.CancelCauseFunc
	ended   chan struct{}
	offered map[string]bool // steers, by message
}

func newRunner(events *journal.Journal, artifacts pb.ArtifactServiceClient, adapters Adapters) *runner {
	return &runner{
		Journal: events, artifacts: artifacts, adapters: adapters, followUps: followUps{timers: map[string]*time.Timer{}},
		runs: map[string]*activeRun{}, earlyModes: map[string]pb.PermissionMode{},
	}
}

// Artifacts implements agent.Host.
func (r *runner) Artifacts() pb.ArtifactServiceClient { return r.artifacts }

// KnownProblems implements agent.Host.
func (r *runner) KnownProblems() *agent.KnownProblems { return &r.problems }

// start ignores a spec once the runner is closed. The next epoch finds its
// message absent and sends it again.
func (r *runner) start(ctx context.Context, adapter agent.Adapter, spec *pb.RunSpec) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.knows(spec.GetRunId()) || r.closed || r.deletedSessions.ids[spec.GetSessionId()] {
		return
	}
	spec.PermissionMode = cmp.Or(r.earlyModes[spec.GetRunId()], spec.GetPermissionMode())
	run := agent.NewRun(r, spec.GetSessionId(), spec.GetRunId())
	run.SetMode(spec.GetPermissionMode())
	r.launch(ctx, run, func(ctx context.Context) *pb.RunEnded { return r.execute(ctx, adapter, spec, run) })
}

// execute returns how a run ended, and what became of its message.
func (r *runner) execute(ctx context.Context, adapter agent.Adapter, spec *pb.RunSpec, run *agent.Run) *pb.RunEnded {
	err := r.deliver(ctx, adapter, spec, run)
	ended := &pb.RunEnded{End: runEnd(ctx, err), Delivery: pb.Delivery_DELIVERY_FOUND}
	switch progress := run.Progress(); {
	case progress.Delivered:
	case fault.Has(err, reason.PromptBlocked):
		// A stop that came as well has stopped nothing, and must not hide the hook's words.
		return &pb.RunEnded{End: runEnd(context.WithoutCancel(ctx), err), Delivery: pb.Delivery_DELIVERY_BLOCKED}
	default:
		sent := proto.CloneOf(spec)
		sent.AgentThreadId = progress.ConversationID
		ended.Delivery = findMessage(context.WithoutCancel(ctx), adapter, sent)
	}
	if ended.GetDelivery() != pb.Delivery_DELIVERY_FOUND && ended.GetEnd().GetOutcome() == pb.RunOutcome_RUN_OUTCOME_SUCCEEDED {
		ended.End = runEnd(ctx, agent.Refused("The agent", "it ended the turn without taking the message."))
	}
	return ended
}

// knows needs r.mu held.
func (r *runner) knows(runID string) bool { return r.runs[runID] != nil || r.past.ids[runID] }

func (r *runner) deliver(ctx context.Context, adapter agent.Adapter, spec *pb.RunSpec, run *agent.Run) error {
	if err := r.awaitModeChange(ctx, spec.GetSessionId()); err != nil {
		return err
	}
	if !agent.Clears(spec) {
		return adapter.Run(ctx, spec, run)
	}
	adapter.EndSession(ctx, spec.GetSessionId())
	run.Cleared()
	return nil
}

// steer offers a message to a run once. A slash command needs a run of its own.
func (r *runner) steer(spec *pb.RunSpec) {
	r.mu.Lock()
	defer r.mu.Unlock()
	active := r.runs[spec.GetRunId()]
	if r.closed || active != nil && active.offered[spec.GetMessageId()] {
		return
	}
	if active != nil {
		active.offered[spec.GetMessageId()] = true
		if _, _, isCommand := api.SlashCommand(spec.GetText()); !isCommand {
			active.Offer(spec)
			return
		}
	}
	// A run settles its steers before it ends, so outbox ignores this for a repeat.
	agent.NewRun(r, spec.GetSessionId(), spec.GetRunId()).Decline(spec)
}

// settleSteers asks the agent's history about those that it has not confirmed.
func (r *runner) settleSteers(ctx context.Context, run *agent.Run) {
	for _, steer := range run.CloseSteers() {
		delivery := findMessage(context.WithoutCancel(ctx), r.adapters[steer.GetTarget().GetAgent()], steer)
		if !leftToNextEpoch(ctx, delivery) {
			run.Settle(steer.GetMessageId(), delivery)
		}
	}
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
	active := &activeRun{run, stop, make(chan struct{}), map[string]bool{}}
	r.runs[run.ID()] = active
	delete(r.earlyModes, run.ID())
	r.running.Go(func() {
		defer stop(nil)
		letSleep := r.awake.Hold()
		defer letSleep()
		slog.InfoContext(ctx, "run started", "run", run.ID())
		ended := work(ctx)
		r.settleSteers(ctx, run)
		awaitOutputs(ctx, run)
		progress := run.Progress()
		ended.End.Usage, ended.End.Context = progress.Usage, progress.Context
		if !leftToNextEpoch(ctx, ended.GetDelivery()) {
			run.Emit(&pb.Event{Kind: &pb.Event_RunEnded{RunEnded: ended}})
		}
		run.Close()
		slog.InfoContext(ctx, "run ended", "run", run.ID(), "outcome", ended.GetEnd().GetOutcome().String(), "reason", ended.GetEnd().GetReason())

		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.runs, run.ID())
		r.past.add(run.ID(), r.Journal)
		close(active.ended)
	})
}

func awaitOutputs(ctx context.Context, run *agent.Run) {
	waiting, cancel := context.WithTimeout(context.WithoutCancel(ctx), outputTimeout)
	defer cancel()
	unregister := context.AfterFunc(ctx, func() { time.AfterFunc(stoppedOutputTimeout, cancel) })
	defer unregister()
	run.AwaitOutputs(waiting)
}

// endSession stops a session's runs, and lets it start no more.
func (r *runner) endSession(ctx context.Context, sessionID string) error {
	r.mu.Lock()
	r.deletedSessions.add(sessionID, r.Journal)
	open := r.runsOf(sessionID)
	r.mu.Unlock()
	defer r.problems.Forget(sessionID)
	return r.stopAll(ctx, errStopped, open...)
}

// runsOf needs r.mu held.
func (r *runner) runsOf(sessionID string) (open []*activeRun) {
	for _, active := range r.runs {
		if active.SessionID() == sessionID {
			open = append(open, active)
		}
	}
	return open
}

func (r *runner) stop(ctx context.Context, sessionID, runID string) error {
	r.mu.Lock()
	if !r.knows(runID) && !r.closed {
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

	return r.stopAll(ctx, errStopped, active)
}

// stopAll returns when the runs have ended.
func (r *runner) stopAll(ctx context.Context, cause error, runs ...*activeRun) error {
	for _, active := range runs {
		restore := r.Lift()
		go func() {
			<-active.ended
			restore()
		}()
		active.stop(cause)
	}
	for _, active := range runs {
		if err := wait.For(ctx, active.ended); err != nil {
			return err
		}
	}
	return nil
}

// close ends every run. It does not wait for the agents to agree.
func (r *runner) close(killAgents func()) {
	r.mu.Lock()
	r.closed = true
	for _, active := range r.runs {
		active.stop(errMeshStopped)
	}
	r.mu.Unlock()
	killAgents()
	r.running.Wait()
}
