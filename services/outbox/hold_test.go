package outbox_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/outbox/history"
	"github.com/homebase/homebase/services/outbox/queue"
	"github.com/homebase/homebase/services/outbox/session"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/worktrees"
	"github.com/homebase/homebase/test/expect"
)

func failure() *pb.RunEnd {
	return &pb.RunEnd{Outcome: pb.RunOutcome_RUN_OUTCOME_FAILED, Reason: "MODEL_ERROR", Message: "It failed."}
}

func limitFor(duration time.Duration) *pb.RunEnd {
	resetsAt := timestamppb.New(time.Now().Add(duration).Truncate(time.Second))
	return &pb.RunEnd{Outcome: pb.RunOutcome_RUN_OUTCOME_USAGE_LIMIT, Reason: "USAGE_LIMIT", Message: "No more.", ResetsAt: resetsAt}
}

// runNext has the first message reach the agent, and ends its run.
func (f *fixture) runNext(end *pb.RunEnd) { f.endNext(end, pb.Delivery_DELIVERY_FOUND) }

func (f *fixture) endNext(end *pb.RunEnd, delivery pb.Delivery) {
	runID := f.dispatch().GetRunId()
	f.apply(&pb.Event{RunId: runID, Kind: &pb.Event_ThreadBound{ThreadBound: "thread"}})
	f.apply(&pb.Event{RunId: runID, Kind: &pb.Event_RunEnded{RunEnded: &pb.RunEnded{End: end, Delivery: delivery}}})
}

func (f *fixture) current() *pb.Session {
	current, err := query(f, f.session, session.View)
	expect.NoError(f.t, err)
	return current
}

func (f *fixture) cancel(messageID string) {
	expect.NoError(f.t, f.tryCancel(f.session, messageID))
}

func (f *fixture) handOver() (before *pb.Session) {
	f.write(func(tx *store.Tx) (err error) {
		before, err = history.HandOver(tx, f.session)
		return err
	})
	return before
}

func (f *fixture) undoHandOver(before *pb.Session) {
	f.write(func(tx *store.Tx) error { return queue.SetHold(tx, f.session, queue.HoldOf(before)) })
}

func (f *fixture) takeBack() {
	f.write(func(tx *store.Tx) error { return history.TakeBack(tx, f.session) })
}

func (f *fixture) loseWorktree() {
	f.write(func(tx *store.Tx) error { return worktrees.MoveSessions(tx, &pb.RemovedWorktree{Successor: "/main"}) })
}

func TestEmptyingAQueueReleasesIt(t *testing.T) {
	for name, c := range map[string]struct {
		meanwhile func(*fixture)
		held      bool
	}{
		"after a failure":              {func(*fixture) {}, false},
		"in a terminal":                {func(f *fixture) { f.handOver() }, true},
		"after a hand-over has failed": {func(f *fixture) { f.undoHandOver(f.handOver()) }, false},
		"back from a terminal":         {func(f *fixture) { f.handOver(); f.takeBack() }, false},
		"in another folder":            {(*fixture).loseWorktree, true},
	} {
		f := newFixture(t)
		f.submit("first")
		second, third := f.submit("second"), f.submit("third")
		f.runNext(failure())
		c.meanwhile(f)

		f.cancel(second)
		expect.Equal(t, name+": held with one left", f.current().GetQueueHeld(), true)
		f.cancel(third)
		expect.Equal(t, name+": held with none left", f.current().GetQueueHeld(), c.held)
		f.submit("later")
		expect.Equal(t, name+": a later message waits", len(f.ready()) == 0, c.held)
	}
}

func TestMessageWaitsForAKnownLimit(t *testing.T) {
	otherModel, undated := "other", limitFor(0)
	undated.ResetsAt = nil
	for name, c := range map[string]struct {
		end       *pb.RunEnd
		meanwhile func(*fixture)
		ignore    bool
		waits     bool
	}{
		"a limit that holds":     {end: limitFor(time.Hour), waits: true},
		"a limit that has reset": {end: limitFor(-time.Second)},
		"a limit with no time":   {end: undated},
		"asked to ignore it":     {end: limitFor(time.Hour), ignore: true},
		"another session":        {end: limitFor(time.Hour), meanwhile: func(f *fixture) { f.session = f.create() }},
		"after a cancelled wait": {end: limitFor(time.Hour), meanwhile: func(f *fixture) { f.cancel(f.submit("dropped")) }, waits: true},
		"after resuming": {end: limitFor(time.Hour), meanwhile: func(f *fixture) {
			expect.Equal(t, "resume", expect.Reason(change(f, &pb.ResumeQueueRequest{AppSessionId: f.session}, queue.Resume)), "")
		}},
		"another model": {end: limitFor(time.Hour), meanwhile: func(f *fixture) {
			expect.Equal(t, "update", expect.Reason(change(f, &pb.UpdateSessionRequest{AppSessionId: f.session, Model: &otherModel}, session.Configure)), "")
		}},
	} {
		f := newFixture(t)
		f.submit("first")
		f.runNext(c.end)
		if c.meanwhile != nil {
			c.meanwhile(f)
		}
		request := &pb.SubmitRequest{AppSessionId: f.session, OperationId: uuid.NewString(), Text: "Go on.", IgnoreLimit: c.ignore}
		expect.Equal(t, name, expect.Reason(change(f, request, submit)), "")
		f.submit("And then.")

		var resumesAt *timestamppb.Timestamp
		if c.waits {
			resumesAt = c.end.GetResetsAt()
		}
		expect.Equal(t, name, []any{len(f.ready()) == 0, f.current().GetResumesAt()}, []any{c.waits, resumesAt})
	}
}

func TestTheAgentsOwnTurnKeepsTheWaitForAReset(t *testing.T) {
	f, later := newFixture(t), limitFor(2*time.Hour)
	f.submit("first")
	f.runNext(limitFor(time.Hour))
	f.submit("Go on.")
	f.apply(&pb.Event{RunId: "own", Kind: &pb.Event_RunStarted{RunStarted: new(pb.RunStarted)}})
	f.apply(&pb.Event{RunId: "own", Kind: &pb.Event_RunEnded{RunEnded: &pb.RunEnded{End: later}}})
	expect.Equal(t, "resumes at", f.current().GetResumesAt(), later.GetResetsAt())
}

func TestWhatCanBeContinued(t *testing.T) {
	for name, c := range map[string]struct {
		prepare func(*fixture)
		refusal string
	}{
		"a failure": {func(f *fixture) { f.runNext(failure()) }, ""},
		"a crash":   {func(f *fixture) { f.restart("boot", f.dispatch(), pb.Delivery_DELIVERY_FOUND) }, ""},
		"a lowered mode": {func(f *fixture) {
			f.runNext(&pb.RunEnd{Outcome: pb.RunOutcome_RUN_OUTCOME_INTERRUPTED, Reason: "MODE_LOWERED"})
		}, ""},
		"a success":                     {func(f *fixture) { f.runNext(&pb.RunEnd{Outcome: pb.RunOutcome_RUN_OUTCOME_SUCCEEDED}) }, "NOTHING_TO_CONTINUE"},
		"a message that did not arrive": {func(f *fixture) { f.endNext(failure(), pb.Delivery_DELIVERY_ABSENT) }, "NOTHING_TO_CONTINUE"},
		"a run in progress":             {func(f *fixture) { f.runNext(failure()); f.submit("next"); f.dispatch() }, "RUN_IN_PROGRESS"},
		"a run about to start":          {func(f *fixture) { f.runNext(failure()); f.submit("next") }, "RUN_IN_PROGRESS"},
		"in a terminal":                 {func(f *fixture) { f.runNext(failure()); f.handOver() }, "QUEUE_HELD"},
		"in another folder":             {func(f *fixture) { f.runNext(failure()); f.loseWorktree() }, "QUEUE_HELD"},
	} {
		f := newFixture(t)
		f.submit("first")
		c.prepare(f)
		expect.Equal(t, name, expect.Reason(change(f, &pb.ContinueWorkRequest{AppSessionId: f.session}, queue.Continue)), c.refusal)
	}
}

func TestContinuingGoesAheadOfTheQueueOnce(t *testing.T) {
	f, limit := newFixture(t), limitFor(time.Hour)
	f.submit("first")
	f.submit("second")
	f.runNext(limit)

	request := &pb.ContinueWorkRequest{AppSessionId: f.session}
	first, err := change(f, request, queue.Continue)
	expect.NoError(t, err)
	expect.Equal(t, "the wait", []any{first.GetResumesAt(), len(f.ready())}, []any{limit.GetResetsAt(), 0})

	request.IgnoreLimit = true
	again, err := change(f, request, queue.Continue)
	expect.NoError(t, err)
	expect.Equal(t, "from another device", []any{again.GetReceipt(), f.queue()}, []any{first.GetReceipt(), []string{"QUEUED", "QUEUED"}})
	expect.Equal(t, "what leaves first", strings.Contains(f.dispatch().GetText(), "Continue"), true)
}

func TestALimitIsOfTheModelThatItsRunBeganWith(t *testing.T) {
	f := newFixture(t)
	f.submit("first")
	runID := f.dispatch().GetRunId()
	expect.Equal(t, "update", expect.Reason(change(f, &pb.UpdateSessionRequest{AppSessionId: f.session, Model: new("other")}, session.Configure)), "")
	ended := &pb.RunEnded{End: limitFor(time.Hour), Delivery: pb.Delivery_DELIVERY_FOUND}
	f.apply(&pb.Event{RunId: runID, Kind: &pb.Event_RunEnded{RunEnded: ended}})
	f.submit("Go on.")
	expect.Equal(t, "messages that may leave", len(f.ready()), 1)
}
