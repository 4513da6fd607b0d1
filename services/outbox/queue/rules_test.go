package queue_test

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/services/outbox/queue"
	"github.com/homebase/homebase/test/expect"
)

func TestNext(t *testing.T) {
	// Each word is a message: s steers, and ! is on its way.
	for _, c := range []struct {
		held, running bool
		entries, want string
	}{
		{entries: "", want: ""},
		{entries: "a b", want: "a"},
		{entries: "a s", want: "a"},
		{entries: "s a", want: "s"},
		{entries: "a! b", want: ""},
		{entries: "a s!", want: ""},
		{held: true, entries: "a", want: ""},
		{running: true, entries: "a b", want: ""},
		{running: true, entries: "a s1 s2", want: "s1"},
		{running: true, entries: "a s1! s2", want: "s2"},
		{running: true, entries: "a! s", want: ""},
		{running: true, held: true, entries: "s", want: ""},
	} {
		state := queue.State{Held: c.held, Running: c.running}
		for word := range strings.FieldsSeq(c.entries) {
			id, inFlight := strings.CutSuffix(word, "!")
			state.Entries = append(state.Entries, queue.Entry{ID: id, Steers: id[0] == 's', InFlight: inFlight})
		}
		expect.Equal(t, fmt.Sprintf("%+v", c), state.Next(), c.want)
	}
}

func hold(kind, why string, until int64) queue.Hold {
	h := queue.Hold{Kind: pb.HoldKind(pb.HoldKind_value["HOLD_KIND_"+kind]), Reason: why}
	if until > 0 {
		h.Until = &timestamppb.Timestamp{Seconds: until}
	}
	return h
}

func TestHoldWithAnotherCause(t *testing.T) {
	var none queue.Hold
	removed, moved := hold("PROJECT_REMOVED", "Removed.", 0), hold("MOVED", "Moved.", 0)
	for name, c := range map[string]struct {
		before, cause queue.Hold
		waiting       bool
		want          queue.Hold
	}{
		"messages wait":                     {none, removed, true, removed},
		"nothing waits":                     {none, removed, false, none},
		"later messages are held too":       {none, moved, false, moved},
		"a lasting hold is not replaced":    {moved, removed, true, moved},
		"but no longer ends by itself":      {hold("MOVED", "Moved.", 9), removed, true, moved},
		"nor does the wait for a reset":     {hold("USAGE_LIMIT", "Limit.", 9), removed, true, removed},
		"nor the wait for a set-up":         {hold("SETUP", "Set-up.", 0), removed, true, removed},
		"a lasting hold replaces any other": {hold("IN_TERMINAL", "Terminal.", 0), moved, true, moved},
	} {
		expect.Equal(t, name, c.before.With(c.cause, c.waiting), c.want)
	}
}

func TestHoldAfterARun(t *testing.T) {
	var none queue.Hold
	succeeded := &pb.RunEnd{Outcome: pb.RunOutcome_RUN_OUTCOME_SUCCEEDED}
	failed := &pb.RunEnd{Outcome: pb.RunOutcome_RUN_OUTCOME_FAILED, Message: "Failed."}
	limited := &pb.RunEnd{Outcome: pb.RunOutcome_RUN_OUTCOME_USAGE_LIMIT, Message: "Limit.", ResetsAt: &timestamppb.Timestamp{Seconds: 9}}
	untilReset := hold("USAGE_LIMIT", "Earlier.", 5)
	for name, c := range map[string]struct {
		before           queue.Hold
		end              *pb.RunEnd
		arrived, waiting bool
		want             queue.Hold
	}{
		"a success":                     {none, succeeded, true, true, none},
		"a success releases nothing":    {untilReset, succeeded, true, true, untilReset},
		"a failure":                     {none, failed, true, true, hold("RUN_UNFINISHED", "Failed.", 0)},
		"a failure with nothing behind": {none, failed, true, false, none},
		"a message that did not arrive": {none, failed, false, true, hold("UNDELIVERED", "Failed.", 0)},
		"a limit is left to the user":   {none, limited, true, true, hold("RUN_UNFINISHED", "Limit.", 0)},
		"a limit during the wait":       {untilReset, limited, true, true, hold("USAGE_LIMIT", "Earlier.", 9)},
		"a failure during the wait":     {untilReset, failed, true, true, hold("RUN_UNFINISHED", "Failed.", 0)},
	} {
		expect.Equal(t, name, c.before.AfterRun(c.end, c.arrived, c.waiting), c.want)
	}
}

func TestOutcomeOfAMessageInFlight(t *testing.T) {
	for _, c := range []struct {
		delivery       string
		steer, crashed bool
		attempts       int
		want           string
	}{
		{delivery: "FOUND", want: "DELIVERED"},
		{delivery: "FOUND", crashed: true, attempts: 3, want: "DELIVERED"},
		{delivery: "UNCERTAIN", steer: true, want: "UNCERTAIN"},
		{delivery: "UNSPECIFIED", crashed: true, want: "UNCERTAIN"},
		{delivery: "ABSENT", attempts: 1, want: "FAILED"},
		{delivery: "ABSENT", steer: true, attempts: 3, want: "QUEUED"},
		{delivery: "ABSENT", crashed: true, attempts: 2, want: "QUEUED"},
		{delivery: "ABSENT", crashed: true, attempts: 3, want: "FAILED"},
	} {
		flight := queue.Flight{RunSpec: &pb.RunSpec{Steer: c.steer}, Attempts: c.attempts}
		outcome := flight.Outcome(pb.Delivery(pb.Delivery_value["DELIVERY_"+c.delivery]), c.crashed)
		expect.Equal(t, fmt.Sprintf("%+v", c), outcome.String(), "MESSAGE_STATE_"+c.want)
	}
}
