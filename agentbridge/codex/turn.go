package codex

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// A turnKind says which request starts a turn.
type turnKind int

const (
	notRequested turnKind = iota // Codex began it, or its message needs no turn
	messageTurn
	reviewTurn
	compactTurn
)

// A turn is new, then claimed (it is its thread's turn), then started (Codex has given it
// an id), and then ended. A claimed turn can end without starting.
type turn struct {
	// Set before it starts, by the goroutine that runs it.
	spec         *pb.RunSpec // nil if Codex began it
	run          *agent.Run
	thread       *thread
	kind         turnKind
	options      turnOptions
	tierAfter    string            // for its thread, if it is fast
	input        []userInput       // of a messageTurn
	mode         collaborationMode // of a messageTurn
	instructions string            // of a reviewTurn

	// Guarded by server.mu. Once a channel is closed, what it announces needs no lock.
	id, announcedID string        // of its items, and of its start; they differ for a review
	started         chan struct{} // announces the ids
	plan            string
	err             error
	ended           chan struct{} // announces plan and err
	stopping        bool
	outcome         pb.RowState       // for a subagent's row
	drafts          map[string]*draft // by key
	unconfirmed     []string          // the ids of the messages sent to it that are not saved yet, oldest first
	check           promptCheck       // of the oldest
	blocked         error             // set if a hook has blocked its own message
}

func newTurn(spec *pb.RunSpec, run *agent.Run) *turn {
	return &turn{spec: spec, run: run, started: make(chan struct{}), ended: make(chan struct{}), outcome: agent.Interrupted, drafts: map[string]*draft{}}
}

func (t *turn) itemID(id string) itemID { return itemID{t.thread.id, t.id, id} }

// end needs server.mu held. Only its first call counts.
func (t *turn) end(err error) {
	if t.thread == nil || t.thread.turn != t {
		return
	}
	t.err = err
	t.thread.turn = nil
	if sub := t.thread.subagent; sub != nil {
		sub.put(t.outcome)
	}
	close(t.ended)
}

func (s *server) endTurn(t *turn, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t.end(err)
}

func (s *server) startTurn(ctx context.Context, t *turn) error {
	if t.kind == messageTurn {
		return turnStart.do(ctx, s, turnStartParams{userMessage{t.thread.id, t.spec.GetMessageId(), t.input}, t.mode, t.options})
	}
	// The other requests take no options.
	if err := threadUpdate.do(ctx, s, threadUpdateParams{ThreadID: t.thread.id, turnOptions: t.options}); err != nil {
		return err
	}
	if t.kind == compactTurn {
		return compactStart.do(ctx, s, threadRef{t.thread.id})
	}
	params := reviewStartParams{ThreadID: t.thread.id}
	params.Target.Type = "uncommittedChanges"
	if t.instructions != "" {
		params.Target.Type, params.Target.Instructions = "custom", t.instructions
	}
	return reviewStart.do(ctx, s, params)
}

// await returns when a turn has ended, and stops it when the context does.
func (s *server) await(ctx context.Context, t *turn) error {
	var steers <-chan *pb.RunSpec
	for started := t.started; ctx.Err() == nil; {
		select {
		case <-started:
			started = nil
			steers = t.run.Steers()
		case spec := <-steers:
			s.steer(ctx, t, spec)
		case <-t.ended:
			return t.err
		case <-ctx.Done():
		}
	}
	s.stopOrForce(ctx, t.thread, func(ctx context.Context) error { return s.stop(ctx, t) })
	return context.Canceled
}

// steer offers a message to a turn that has started. Codex takes it once the tool
// call in progress has returned, and until then an interrupt drops it.
func (s *server) steer(ctx context.Context, t *turn, spec *pb.RunSpec) {
	sent := userMessage{t.thread.id, spec.GetMessageId(), inputOf(agent.Prompt(spec))}
	s.mu.Lock()
	t.unconfirmed = append(t.unconfirmed, sent.ClientID)
	s.mu.Unlock()
	err := turnSteer.do(ctx, s, turnSteerParams{sent, t.id})
	if err == nil || ctx.Err() != nil || s.process.Exited() {
		return
	}
	s.mu.Lock()
	t.settle(sent.ClientID)
	s.mu.Unlock()
	t.run.Dropped(sent.ClientID)
}

// askAboutPlan asks the user to approve the plan that a turn ended with, which Codex
// leaves to its client.
func (s *server) askAboutPlan(ctx context.Context, t *turn) (approved bool, err error) {
	answered := make(chan agent.Answer, 1)
	withdraw := t.run.Ask(&pb.Request{Subject: &pb.Request_Plan{Plan: &pb.Plan{Text: t.plan}}}, func(answer agent.Answer) { answered <- answer })
	defer withdraw()
	select {
	case answer := <-answered:
		return answer.Allowed(), nil
	case <-s.closed:
		return false, s.exitError()
	case <-ctx.Done():
		return false, ctx.Err()
	}
}

// carryOutPlan puts the run in ask mode, and returns the turn that follows an approval.
func (t *turn) carryOutPlan() *turn {
	spec := proto.CloneOf(t.spec)
	spec.AgentThreadId, spec.HasHistory = t.thread.id, true
	spec.MessageId += "/approved"
	spec.Text = "The plan is approved. Carry it out."
	spec.Attachments, spec.ReplaceMessageId = nil, ""
	spec.PermissionMode = pb.PermissionMode_PERMISSION_MODE_ASK
	t.run.SetMode(spec.GetPermissionMode()) // So that a return to plan mode stops it.
	return newTurn(spec, t.run)
}
