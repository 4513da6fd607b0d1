package outbox_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/sqlite"
	"github.com/homebase/homebase/services/outbox/history"
	"github.com/homebase/homebase/services/outbox/queue"
	"github.com/homebase/homebase/services/outbox/store"
	"github.com/homebase/homebase/services/outbox/turn"
	"github.com/homebase/homebase/test/expect"
)

func (f *fixture) turns() []*pb.Turn {
	page, err := query(f, &pb.ListTurnsRequest{AppSessionId: f.session}, turn.List)
	expect.NoError(f.t, err)
	return page.GetTurns()
}

func (f *fixture) turnStates() (states []string) {
	for _, each := range f.turns() {
		states = append(states, fmt.Sprint(strings.TrimPrefix(each.GetState().String(), "TURN_STATE_"), " ", len(each.GetRunIds())))
	}
	return states
}

func (f *fixture) put(runID string, row *pb.Row) {
	row.RunId = runID
	f.apply(&pb.Event{RunId: runID, Kind: &pb.Event_Upsert{Upsert: row}})
}

func (f *fixture) subagent(runID string, state pb.RowState) {
	f.put(runID, &pb.Row{Id: runID + "/subagent", State: state, Body: &pb.Row_Subagent{Subagent: &pb.Subagent{ThreadId: runID}}})
}

func (f *fixture) succeed(runID string) {
	end := &pb.RunEnd{Outcome: pb.RunOutcome_RUN_OUTCOME_SUCCEEDED, Usage: &pb.TokenUsage{OutputTokenCount: 7}}
	f.apply(&pb.Event{RunId: runID, Kind: &pb.Event_RunEnded{RunEnded: &pb.RunEnded{End: end, Delivery: pb.Delivery_DELIVERY_FOUND}}})
}

func (f *fixture) ownRun() {
	runID := uuid.NewString()
	f.apply(&pb.Event{RunId: runID, Kind: &pb.Event_RunStarted{RunStarted: new(pb.RunStarted)}})
	f.succeed(runID)
}

// begin returns the run of a new message that has reached the agent.
func (f *fixture) begin() (runID string) {
	f.submit("Work.")
	runID = f.dispatch().GetRunId()
	f.apply(&pb.Event{RunId: runID, Kind: &pb.Event_MessageDelivered{MessageDelivered: new(pb.MessageDelivered)}})
	return runID
}

// delegate leaves a turn whose subagent has outlived its run.
func (f *fixture) delegate() (runID string) {
	runID = f.begin()
	f.subagent(runID, pb.RowState_ROW_STATE_BACKGROUND)
	f.succeed(runID)
	return runID
}

func TestACrashLeavesNoTurnOpen(t *testing.T) {
	for name, c := range map[string]struct {
		prepare       func(*fixture)
		before, after string
	}{
		"before the message arrives": {func(f *fixture) { f.submit("Work."); f.dispatch() }, "PREPARING 1", "FAILED 1"},
		"during the run":             {func(f *fixture) { f.begin() }, "RUNNING 1", "FAILED 1"},
		"during a subagent":          {func(f *fixture) { f.delegate() }, "RUNNING 1", "FAILED 1"},
		"after all the work":         {func(f *fixture) { f.subagent(f.delegate(), pb.RowState_ROW_STATE_COMPLETED) }, "FINALIZING 1", "SUCCEEDED 1"},
	} {
		f := newFixture(t)
		c.prepare(f)
		expect.Equal(t, name, f.turnStates(), []string{c.before})
		f.restart("boot", nil, 0)
		expect.Equal(t, name, f.turnStates(), []string{c.after})
	}
}

func TestReplacedMessagesTakeTheirTurnsAlong(t *testing.T) {
	f := newFixture(t)
	for range 3 {
		f.succeed(f.begin())
	}
	before := f.turns()
	f.apply(&pb.Event{RunId: f.begin(), Kind: &pb.Event_RevertedTo{RevertedTo: before[1].GetId()}})
	expect.Equal(t, "turns", []any{f.turnStates(), f.turns()[0]}, []any{[]string{"SUCCEEDED 1", "RUNNING 1"}, before[0]})
}

func TestAMessageThatIsSentAgainHasOneTurn(t *testing.T) {
	f := newFixture(t)
	messageID := f.submit("Work.")
	f.restart("boot", f.dispatch(), pb.Delivery_DELIVERY_ABSENT)
	f.ownRun()
	f.succeed(f.dispatch().GetRunId())
	expect.Equal(t, "turns", []any{f.turnStates(), f.turns()[1].GetId()}, []any{[]string{"SUCCEEDED 1", "SUCCEEDED 1"}, messageID})
}

// The rows alone must give the turns that were stored as they happened.
func TestTurnsOfSessionsThatWereStoredWithout(t *testing.T) {
	f := newFixture(t)
	denied := f.begin()
	f.put(denied, &pb.Row{Id: "request", State: pb.RowState_ROW_STATE_DENIED, Body: &pb.Row_Request{Request: &pb.Request{Decision: pb.Decision_DECISION_DENY}}})
	f.succeed(denied)
	f.ownRun()
	f.subagent(f.delegate(), pb.RowState_ROW_STATE_COMPLETED)
	f.ownRun()
	f.submit("Fail.")
	f.runNext(failure())
	f.loseWorktree()
	expect.Equal(t, "resume", expect.Reason(change(f, &pb.ResumeQueueRequest{AppSessionId: f.session}, queue.Resume)), "")
	f.submit("Be cut off.")
	cutOff := f.dispatch()

	withoutTimes := func() []*pb.Turn {
		turns := f.turns()
		for _, each := range turns {
			each.StartedAt, each.EndedAt = nil, nil
		}
		return turns
	}
	want := withoutTimes()
	want[len(want)-1].State = pb.TurnState_TURN_STATE_RUNNING
	f.write(func(tx *store.Tx) error {
		return tx.Exec(`DELETE FROM turns; UPDATE runs SET turn_id = ''; INSERT INTO sessions_without_turns SELECT id FROM sessions`)
	})
	expect.NoError(t, turn.Backfill(t.Context(), f.DB))
	expect.Equal(t, "the turns", withoutTimes(), want)

	f.restart("boot", cutOff, pb.Delivery_DELIVERY_FOUND)
	expect.Equal(t, "their states", f.turnStates(), []string{"SUCCEEDED 1", "SUCCEEDED 1", "SUCCEEDED 2", "FAILED 1", "FAILED 1"})
}

func TestADamagedRowKeepsOnlyItsSessionFromHavingTurns(t *testing.T) {
	path := filepath.Join(t.TempDir(), "appdata.db")
	released(t, path, func(tx *sqlite.Tx) error {
		sound := &pb.Row{Id: "sound", RunId: "run"}
		return tx.Exec(`
			INSERT INTO sessions (id, project_id, directory, agent, profile, capabilities, title, permission_mode, model, reasoning_effort, created_at, active_at)
			SELECT value, '', '', 1, '', '[]', '', 1, '', '', 0, 0 FROM json_each('["damaged", "sound"]');
			INSERT INTO timeline_rows VALUES (1, 'damaged', 'damaged', '', 1, 1, 0, 0, x'ff'), (2, 'sound', 'sound', '', 1, 1, 0, 0, ?)`, sqlite.Proto(&sound))
	})
	f := open(t, path)
	for id, want := range map[string][]string{"damaged": nil, "sound": {"SUCCEEDED 1"}} {
		f.session = id
		expect.Equal(t, id, f.turnStates(), want)
	}
}

func TestImportedTurnsGoOnAcrossBatches(t *testing.T) {
	f := newFixture(t)
	at := timestamppb.Now()
	asked := func(runID string) *pb.SavedRow {
		return &pb.SavedRow{Row: &pb.Row{Id: runID, RunId: runID, CreatedAt: at, Body: &pb.Row_UserMessage{UserMessage: &pb.UserMessage{Text: "Work."}}}}
	}
	failed := func() *pb.SavedRow {
		return &pb.SavedRow{Row: &pb.Row{Id: "end", RunId: "second", CreatedAt: at, Body: &pb.Row_RunEnd{RunEnd: failure()}}}
	}
	for _, batch := range [][]*pb.SavedRow{{asked("first"), asked("second")}, {failed()}, {asked("first"), asked("second"), failed(), asked("third")}} {
		f.write(func(tx *store.Tx) error { return history.AddSaved(tx, f.session, "conversation", batch) })
	}
	expect.Equal(t, "turns", f.turnStates(), []string{"SUCCEEDED 1", "FAILED 1", "SUCCEEDED 1"})
	last, row := f.turns()[2], f.rows(0)[3]
	expect.Equal(t, "its message", []any{last.GetMessageId(), last.GetPosition()}, []any{row.GetId(), row.GetPosition()})
}

// Codex reports a subagent under the run that started it, also when a later run gives it more work.
func TestASubagentThatIsGivenMoreWorkKeepsThatTurnOpen(t *testing.T) {
	f := newFixture(t)
	first := f.begin()
	f.subagent(first, pb.RowState_ROW_STATE_COMPLETED)
	f.succeed(first)

	second := f.begin()
	f.subagent(first, pb.RowState_ROW_STATE_BACKGROUND)
	f.succeed(second)
	expect.Equal(t, "while it works", f.turnStates(), []string{"SUCCEEDED 1", "RUNNING 2"})
	edit := &pb.FileChange{Files: []*pb.FileDiff{{Path: "file"}}}
	f.apply(&pb.Event{RunId: first, ThreadId: first, Kind: &pb.Event_Upsert{Upsert: &pb.Row{
		Id: "edit", RunId: first, State: pb.RowState_ROW_STATE_COMPLETED, Body: &pb.Row_FileChange{FileChange: edit},
	}}})
	f.subagent(first, pb.RowState_ROW_STATE_COMPLETED)
	expect.Equal(t, "afterwards", f.turnStates(), []string{"SUCCEEDED 1", "FINALIZING 2"})
	edits, err := turn.Edits(t.Context(), f.DB, &pb.ListEditsRequest{AppSessionId: f.session}, nil)
	expect.NoError(t, err)
	expect.Equal(t, "the turn's edits", edits, edit.GetFiles())
}

func TestASubagentThatOutlivesAFailureIsNotTheNextTurns(t *testing.T) {
	f := newFixture(t)
	first := f.begin()
	f.subagent(first, pb.RowState_ROW_STATE_BACKGROUND)
	f.apply(&pb.Event{RunId: first, Kind: &pb.Event_RunEnded{RunEnded: &pb.RunEnded{End: failure()}}})
	second := f.begin()
	f.subagent(first, pb.RowState_ROW_STATE_BACKGROUND)
	f.succeed(second)
	expect.Equal(t, "turns", f.turnStates(), []string{"FAILED 1", "SUCCEEDED 1"})
}

func TestWatchingATurnSkipsWhatCameBeforeIt(t *testing.T) {
	f := newFixture(t)
	earlier := f.begin()
	f.put(earlier, &pb.Row{Id: "draft"})
	f.apply(&pb.Event{RunId: earlier, Kind: &pb.Event_Remove{Remove: &pb.RowRemoval{RowId: "draft"}}})
	f.succeed(earlier)
	f.succeed(f.begin())

	watched := f.turns()[1]
	var seqs []int64
	expect.NoError(t, turn.Watch(t.Context(), f.DB, &pb.WatchTurnRequest{AppSessionId: f.session, TurnId: watched.GetId()}, func(item *pb.WatchTurnResponse) error {
		if item.GetChange() != nil {
			seqs = append(seqs, item.GetChange().GetSeq())
		}
		return nil
	}))
	expect.Equal(t, "its changes", seqs, []int64{watched.GetPosition(), watched.GetPosition() + 1})
}

func TestAnImportedRowThatChangesLeavesItsTurnsEnd(t *testing.T) {
	f := newFixture(t)
	for _, text := range []string{"At first.", "Changed."} {
		said := func(id, text string, second int64) *pb.SavedRow {
			return &pb.SavedRow{Row: &pb.Row{
				Id: id, RunId: "run", CreatedAt: &timestamppb.Timestamp{Seconds: second}, Body: &pb.Row_AgentMessage{AgentMessage: &pb.AgentMessage{Text: text}},
			}}
		}
		rows := []*pb.SavedRow{said("first", text, 1), said("last", "Done.", 9)}
		f.write(func(tx *store.Tx) error { return history.AddSaved(tx, f.session, "conversation", rows) })
		expect.Equal(t, text, f.turns()[0].GetEndedAt().GetSeconds(), 9)
	}
}
