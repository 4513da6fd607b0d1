package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/soak/record"
	"github.com/homebase/homebase/test/soak/verdict"
)

// A forgery is a copy of a true record, with the session that Codex played before any
// fault: a message with an attachment and an approved command, and then a plain one.
type forgery struct {
	*record.Record
	s             *record.Session
	first, second *record.Message
}

func forge(t *testing.T, r *record.Record) forgery {
	encoded, err := json.Marshal(r)
	expect.NoError(t, err)
	f := forgery{Record: &record.Record{Wiretap: slices.Clone(r.Wiretap)}}
	expect.NoError(t, json.Unmarshal(encoded, f.Record))
	f.s = f.Sessions[slices.IndexFunc(f.Sessions, func(s *record.Session) bool { return s.Agent == pb.Agent_AGENT_CODEX })]
	f.first, f.second = f.s.Messages[0], f.s.Messages[1]
	return f
}

// row returns the first that has a body of some kind.
func row[B any](f forgery, body func(*pb.Row) *B) *pb.Row {
	return f.s.Rows[slices.IndexFunc(f.s.Rows, func(row *pb.Row) bool { return body(row) != nil })]
}

func (f forgery) command() *pb.Row { return row(f, (*pb.Row).GetCommand) }
func (f forgery) end() *pb.Row     { return row(f, (*pb.Row).GetRunEnd) }

func (f forgery) drop(row *pb.Row) {
	f.s.Rows = slices.DeleteFunc(f.s.Rows, func(other *pb.Row) bool { return other == row })
}

func (f forgery) hear(opening bool, prompts ...string) {
	f.Requests = append(f.Requests, record.Request{Prompts: prompts, Opening: opening})
}

func (f forgery) changeOutput(change func(string) string) {
	id := f.command().GetId()
	f.s.Outputs[id] = change(f.s.Outputs[id])
	api.Output(f.command()).GetArtifact().ByteLength = int64(len(f.s.Outputs[id]))
}

// refuseInSandbox makes the command one that Codex's sandbox never started.
func (f forgery) refuseInSandbox() {
	f.changeOutput(func(string) string { return "bwrap: Can't remount readonly\n" })
	f.command().State = pb.RowState_ROW_STATE_FAILED
	delete(f.Traces, f.first.Command.Tag)
}

func (f forgery) answer(purpose record.Purpose, got string) {
	f.Calls[slices.IndexFunc(f.Calls, func(c record.Call) bool { return c.Purpose == purpose })].Got = got
}

func (f forgery) silence(purpose record.Purpose) {
	f.Calls = slices.DeleteFunc(f.Calls, func(c record.Call) bool { return c.Purpose == purpose && c.Route == record.Device })
}

func (f forgery) fail(victim string) {
	f.end().GetRunEnd().Outcome = pb.RunOutcome_RUN_OUTCOME_FAILED
	f.Faults = append(f.Faults, record.Fault{Kind: record.Kill, Victim: victim, Began: f.first.Settled, Ended: f.end().GetCreatedAt().AsTime()})
}

// corruptions has, for each promise, the ways to break it, by what its checker must then say.
var corruptions = []map[string]func(forgery){
	{
		"is in neither":      func(f forgery) { f.drop(row(f, (*pb.Row).GetUserMessage)) },
		"different receipts": func(f forgery) { f.first.Receipts = append(f.first.Receipts, "another") },
		"began 2 turns":      func(f forgery) { f.hear(true, f.first.Prompt) },
		"stood 2 times":      func(f forgery) { f.hear(false, f.first.Prompt, f.first.Prompt) },
		"ran 2 times":        func(f forgery) { f.Traces[f.first.Command.Tag] = record.Trace{Starts: 2} },
		"overtook":           func(f forgery) { f.hear(false, f.second.Prompt, f.first.Prompt) },
		"not sent to it":     func(f forgery) { f.hear(false, f.first.Prompt, "Another session's.") },
		"but the timeline":   func(f forgery) { f.hear(false, f.second.Prompt) },
		"was never shown":    func(f forgery) { f.Requests = nil },
		"was cancelled, and": func(f forgery) { f.second.Cancelled = true },
		"once too often":     func(f forgery) { f.s.Queue = append(f.s.Queue, &pb.Message{Text: f.first.Prompt}) },
		"no reason given": func(f forgery) {
			f.s.Queue = append(f.s.Queue, &pb.Message{Text: f.second.Prompt, State: pb.MessageState_MESSAGE_STATE_QUEUED})
		},
		"got a receipt while": func(f forgery) {
			f.Faults = append(f.Faults, record.Fault{NoStore: record.Span{From: f.first.Submitted.Add(-1), To: f.first.Settled.Add(1)}})
		},
		"other attachments":   func(f forgery) { clear(f.s.Digests) },
		"sessions that exist": func(f forgery) { f.Titles = append(f.Titles, f.s.Title) },
	},
	{
		"ended with":             func(f forgery) { f.fail("outbox") },
		"RUN_OUTCOME_FAILED":     func(f forgery) { f.fail("claude") },
		" said [":                func(f forgery) { f.drop(row(f, (*pb.Row).GetAgentMessage)) },
		"0 rows for its command": func(f forgery) { f.drop(f.command()) },
		"COMPLETED with 100 of":  func(f forgery) { f.changeOutput(func(output string) string { return output[:100] }) },
		"the model never said":   func(f forgery) { f.s.Views[0].Drafts["row"] = f.first.Reply[:10] + f.first.Reply[20:] },
		"its last steer": func(f forgery) {
			f.s.Rows = append(f.s.Rows, &pb.Row{RunId: f.end().GetRunId(), Body: &pb.Row_UserMessage{UserMessage: &pb.UserMessage{Text: f.second.Prompt}}})
		},
	},
	{
		"still working":      func(f forgery) { f.s.Working = true },
		"ROW_STATE_OPEN":     func(f forgery) { row(f, (*pb.Row).GetRequest).State = pb.RowState_ROW_STATE_OPEN },
		"never ended":        func(f forgery) { api.Output(f.command()).GetArtifact().Complete = false },
		"has no turn":        func(f forgery) { f.s.Turns = f.s.Turns[1:] },
		"end with its run":   func(f forgery) { f.s.Turns[0].EndedAt = nil },
		"has 0 ends":         func(f forgery) { f.drop(f.end()) },
		"has 2 ends":         func(f forgery) { f.s.Rows = append(f.s.Rows, f.end()) },
		"without saying how": func(f forgery) { f.fail("codex") },
		"left [":             func(f forgery) { f.s.Remains = []string{"./work"} },
		"`down` returned":    func(f forgery) { f.Faults[0].Survivors = 1 },
		`saw ""`:             func(f forgery) { f.Checkouts[0].SetUpSaw = "" },
		`saw "abcabc"`:       func(f forgery) { f.Checkouts[0].SetUpSaw += record.Tree },
		"1 processes of its": func(f forgery) { f.Checkouts[0].Remains = 1 },
		"began before run": func(f forgery) {
			end := f.end()
			f.drop(end)
			f.s.Rows = append(f.s.Rows, end)
		},
		"waited in vain": func(f forgery) { f.Hangs = []string{"every process to exit"} },
	},
	{
		"whole with 100 of": func(f forgery) { f.changeOutput(func(output string) string { return output[:100] }) },
		"never printed":     func(f forgery) { f.changeOutput(func(output string) string { return output[:100] + output }) },
		`printed: "bwrap`:   func(f forgery) { f.refuseInSandbox() },
		"0 can be read":     func(f forgery) { clear(f.s.Outputs) },
		"no outputs":        func(f forgery) { f.Sessions = nil },
	},
	{
		"socket watcher of":    func(f forgery) { f.s.Views[0].Rows = f.s.Views[0].Rows[1:] },
		"websocket watcher of": func(f forgery) { slices.Reverse(f.s.Views[1].Rows) },
		"device watcher of":    func(f forgery) { f.s.Views[2].Rows[0].GetUserMessage().Text = "Other words." },
		"the seqs [1 1]":       func(f forgery) { f.s.Views[0].Seqs = []int64{1, 1} },
		"the seqs [2 1]":       func(f forgery) { f.s.Views[0].Seqs = []int64{2, 1} },
	},
	{
		"got success":      func(f forgery) { f.answer(record.BreakRule, "") },
		"got ANOTHER":      func(f forgery) { f.answer(record.BreakRule, "ANOTHER") },
		"not success":      func(f forgery) { f.answer(record.Use, "CONFLICT") },
		"came by device":   func(f forgery) { f.silence(record.BreakRule) },
		"without approval": func(f forgery) { f.first.Command.Allowed = false },
	},
	{
		"got success":      func(f forgery) { f.answer(record.Intrude, "") },
		"came by device":   func(f forgery) { f.silence(record.Intrude) },
		`saw "Play script`: func(f forgery) { f.Wiretap = append(f.Wiretap, f.first.Prompt...) },
		`saw "confidentia`: func(f forgery) { f.Wiretap = append(f.Wiretap, f.first.Command.Output(1)...) },
		"has not recorded": func(f forgery) { f.Wiretap = nil },
	},
	{
		"its word is still in": func(f forgery) { f.s.Deleted = true },
		"missed its word":      func(f forgery) { f.s.WordIn = nil },
	},
}

func testCorruptions(t *testing.T, r *record.Record) {
	// The sessions that were played before any fault will do, and are quick to copy.
	start := *r
	start.Sessions, start.Titles, start.Wiretap = r.Sessions[:2], []string{r.Sessions[0].Title, r.Sessions[1].Title}, []byte("outbox.submit")
	for promise, v := range verdict.Judge(forge(t, &start).Record) {
		expect.Equal(t, v.Promise+" in a true copy", v.Breaches, nil)
		for complaint, corrupt := range corruptions[promise] {
			f := forge(t, &start)
			corrupt(f)
			expect.Contains(t, v.Promise, fmt.Sprint(verdict.Judge(f.Record)[promise].Breaches), complaint)
		}
	}

	f := forge(t, &start)
	f.refuseInSandbox()
	f.Faults = append(f.Faults, record.Fault{Kind: record.Remove, Began: f.first.Settled, Ended: f.end().GetCreatedAt().AsTime()})
	expect.Equal(t, "a sandbox's refusal during a removal", verdict.OutputIsHonest(f.Record).Breaches, nil)
}
