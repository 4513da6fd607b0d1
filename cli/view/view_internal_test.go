package view

import (
	"cmp"
	"io"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
)

func TestSessionState(t *testing.T) {
	later := timestamppb.New(time.Now().Add(time.Hour))
	limit := &pb.RunEnd{Outcome: pb.RunOutcome_RUN_OUTCOME_USAGE_LIMIT, ResetsAt: later}
	for want, session := range map[string]*pb.Session{
		"idle":                               {LastRunEnd: &pb.RunEnd{Outcome: pb.RunOutcome_RUN_OUTCOME_SUCCEEDED}},
		"running":                            {State: pb.SessionState_SESSION_STATE_RUNNING, QueueHeld: true},
		"retrying":                           {State: pb.SessionState_SESSION_STATE_RUNNING, ActiveRun: &pb.Run{Retrying: "overloaded"}},
		"in a terminal":                      {HandedOver: true, QueueHeld: true},
		"resumes " + Moment(later):           {ResumesAt: later, QueueHeld: true, LastRunEnd: limit},
		"held, limit until " + Moment(later): {QueueHeld: true, LastRunEnd: limit},
		"held":                               {QueueHeld: true, BackgroundRunIds: []string{"run"}},
		"background":                         {BackgroundRunIds: []string{"run"}},
		"limit until " + Moment(later):       {LastRunEnd: limit},
		"usage-limit":                        {LastRunEnd: &pb.RunEnd{Outcome: pb.RunOutcome_RUN_OUTCOME_USAGE_LIMIT}},
	} {
		session.State = cmp.Or(session.GetState(), pb.SessionState_SESSION_STATE_IDLE)
		expect.Equal(t, "state", sessionState(session), want)
	}
}

func TestResolveChoices(t *testing.T) {
	choices := []*pb.Choice{{Label: "Go"}, {Label: "Rust"}}
	for typed, want := range map[string]string{"2": "Rust", "1, 2": "Go, Rust", "0": "0", "3": "3", "1, or Zig": "1, or Zig"} {
		expect.Equal(t, typed, resolveChoices(typed, choices), want)
	}
}

func TestVerdict(t *testing.T) {
	question := &pb.Request{
		Subject: &pb.Request_Questionnaire{Questionnaire: &pb.Questionnaire{Questions: []*pb.Question{{Id: "a"}, {Id: "b"}, {Id: "c"}}}},
		Answers: map[string]string{"c": "Rust", "a": "Go"},
	}
	for _, c := range []struct {
		request  *pb.Request
		decision pb.Decision
		want     string
	}{
		{question, pb.Decision_DECISION_UNSPECIFIED, "Expired."},
		{question, pb.Decision_DECISION_DENY, "Denied."},
		{question, pb.Decision_DECISION_ALLOW, "Answered: Go, Rust."},
		{nil, pb.Decision_DECISION_ALLOW_ALWAYS, "Allowed."},
		{&pb.Request{AlwaysRules: []string{"ls"}}, pb.Decision_DECISION_ALLOW, "Allowed."},
		{&pb.Request{AlwaysRules: []string{"ls"}}, pb.Decision_DECISION_ALLOW_ALWAYS, "Allowed for this session: ls"},
	} {
		expect.Equal(t, "verdict", Verdict(c.request, c.decision), c.want)
	}
}

func TestExcerpt(t *testing.T) {
	full := strings.Repeat("世", excerptLength)
	for text, want := range map[string]string{"a\tb\nc\x1b": `a b c\x1b`, full: full, full + "界": full + "…"} {
		expect.Equal(t, "excerpt", Excerpt(text), want)
	}
}

func TestRaw(t *testing.T) {
	writes := []string{"10%\r", "\n\x1b[31m\xe4\xb8", "\x96\r100%"}
	for terminal, want := range map[bool]string{false: strings.Join(writes, ""), true: "10%\n100%\n"} {
		var shown strings.Builder
		raw := (&Screen{w: &shown, terminal: terminal}).Raw()
		for _, text := range writes {
			_, err := io.WriteString(raw, text)
			expect.NoError(t, err)
		}
		expect.NoError(t, raw.Close())
		expect.Equal(t, "shown", shown.String(), want)
	}
}

func TestEncodeFields(t *testing.T) {
	var shown strings.Builder
	screen := &Screen{w: &shown}
	expect.NoError(t, screen.Encode(Fields{"absent": (*pb.Session)(nil), "none": []*pb.Session(nil), "text": "\u009b2J"}))
	expect.Equal(t, "JSON", shown.String(), `{"absent":null,"none":[],"text":"\u009b2J"}`+"\n")
}

func TestAnAnswerIsWhatFollowsTheLastStep(t *testing.T) {
	said := func(id, text string) *pb.Row {
		return &pb.Row{Id: id, State: pb.RowState_ROW_STATE_COMPLETED, Body: &pb.Row_AgentMessage{AgentMessage: &pb.AgentMessage{Text: text}}}
	}
	command := &pb.Row{Id: "2", State: pb.RowState_ROW_STATE_OPEN, Body: &pb.Row_Command{Command: &pb.Command{CommandLine: "ls"}}}
	for showAnswer, want := range map[bool]string{false: "Looking.\n$ ls\n", true: "Looking.\n$ ls\nEmpty.\nDone.\n"} {
		var shown strings.Builder
		transcript := NewRunTranscript(&Screen{w: &shown}, nil, showAnswer)
		for _, row := range []*pb.Row{said("1", "Looking."), command, said("3", "Empty."), said("4", "Done.")} {
			transcript.Apply(&pb.WatchRowsResponse{Change: &pb.WatchRowsResponse_Upsert{Upsert: row}})
		}
		transcript.Close()
		expect.Equal(t, "shown", shown.String(), want)
		expect.Equal(t, "answer", transcript.Answer(), "Empty.\n\nDone.")
	}
}
