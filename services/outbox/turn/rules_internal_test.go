package turn

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

func stateOf(t *pb.Turn) string { return strings.TrimPrefix(t.GetState().String(), "TURN_STATE_") }

func ending(outcome string) *pb.RunEnd {
	return &pb.RunEnd{Outcome: pb.RunOutcome(pb.RunOutcome_value["RUN_OUTCOME_"+outcome]), Usage: &pb.TokenUsage{OutputTokenCount: 1}}
}

func TestStates(t *testing.T) {
	now := timestamppb.Now()
	steps := map[string]func(*pb.Turn){
		"succeeds":            func(t *pb.Turn) { afterRun(t, ending("SUCCEEDED"), false, now) },
		"leaves-a-subagent":   func(t *pb.Turn) { afterRun(t, ending("SUCCEEDED"), true, now) },
		"fails":               func(t *pb.Turn) { afterRun(t, ending("FAILED"), true, now) },
		"is-stopped":          func(t *pb.Turn) { afterRun(t, ending("INTERRUPTED"), false, now) },
		"meets-a-limit":       func(t *pb.Turn) { afterRun(t, ending("USAGE_LIMIT"), true, now) },
		"one-of-two-ends":     func(t *pb.Turn) { afterSubagent(t, pb.RowState_ROW_STATE_COMPLETED, true) },
		"the-last-ends":       func(t *pb.Turn) { afterSubagent(t, pb.RowState_ROW_STATE_COMPLETED, false) },
		"the-last-is-stopped": func(t *pb.Turn) { afterSubagent(t, pb.RowState_ROW_STATE_INTERRUPTED, false) },
		"one-wakes":           func(t *pb.Turn) { afterSubagent(t, pb.RowState_ROW_STATE_BACKGROUND, true) },
		"follows-up":          func(t *pb.Turn) { addRun(t, "second", running) },
		"time-passes":         func(t *pb.Turn) { finish(t, now) },
	}
	for story, want := range map[string]string{
		"succeeds":                          "SUCCEEDED",
		"fails":                             "FAILED",
		"is-stopped":                        "INTERRUPTED",
		"meets-a-limit":                     "USAGE_LIMIT",
		"the-last-ends":                     "RUNNING",
		"the-last-is-stopped succeeds":      "SUCCEEDED",
		"leaves-a-subagent":                 "RUNNING",
		"leaves-a-subagent one-of-two-ends": "RUNNING",
		"leaves-a-subagent the-last-ends":   "FINALIZING",

		"leaves-a-subagent the-last-ends time-passes":               "SUCCEEDED",
		"leaves-a-subagent the-last-ends one-wakes":                 "RUNNING",
		"leaves-a-subagent the-last-ends follows-up":                "RUNNING",
		"leaves-a-subagent the-last-ends follows-up fails":          "FAILED",
		"leaves-a-subagent follows-up the-last-ends":                "RUNNING",
		"leaves-a-subagent the-last-is-stopped time-passes":         "INTERRUPTED",
		"leaves-a-subagent the-last-is-stopped follows-up succeeds": "SUCCEEDED",
	} {
		subject := new(pb.Turn)
		addRun(subject, "first", running)
		for step := range strings.FieldsSeq(story) {
			steps[step](subject)
		}
		expect.Equal(t, story, []any{stateOf(subject), isOpen(subject)}, []any{want, want == "RUNNING" || want == "FINALIZING"})
	}
}

func TestWhichTurnTheAgentFollowsUp(t *testing.T) {
	inRun := &pb.Turn{Id: "in a run", State: preparing}
	older := &pb.Turn{Id: "older", State: running, End: ending("SUCCEEDED")}
	newer := &pb.Turn{Id: "newer", State: running, End: ending("SUCCEEDED")}
	justEnded := &pb.Turn{Id: "just ended", State: finalizing, End: ending("SUCCEEDED")}
	for want, open := range map[string][]*pb.Turn{"": {inRun}, "newer": {older, newer, inRun}, "just ended": {justEnded, newer}} {
		expect.Equal(t, "the turn", followedUp(open).GetId(), want)
	}
}

func TestJoinEdits(t *testing.T) {
	const add, update, remove = pb.FileChangeKind_FILE_CHANGE_KIND_ADD, pb.FileChangeKind_FILE_CHANGE_KIND_UPDATE, pb.FileChangeKind_FILE_CHANGE_KIND_DELETE
	expect.Equal(t, "the files", joinEdits([]*pb.FileDiff{
		{Path: "/p/new", Kind: add, Diff: "one", Truncated: true},
		{Path: "/p2/outside", Kind: update, Diff: "two\n", MovedTo: "/p/inside"},
		{Path: "/p/gone", Kind: update},
		{Path: "/p/new", Kind: update, Diff: "three\n"},
		{Path: "/p/gone", Kind: remove, Diff: "four\n"},
	}, "/p"), []*pb.FileDiff{
		{Path: "new", Kind: add, Diff: "one\nthree\n", Truncated: true},
		{Path: "/p2/outside", Kind: update, Diff: "two\n", MovedTo: "inside"},
		{Path: "gone", Kind: remove, Diff: "four\n"},
	})
}
