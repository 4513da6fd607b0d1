package e2e_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/google/uuid"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/crashpoint"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
)

func TestANormalBuildHasNoCrashPoints(t *testing.T) {
	m := harness.New(t)
	program := m.Read(m.Binary)
	for _, trace := range []string{crashpoint.Variable, "internal/crashpoint.reach", string(crashpoint.StoreEvents)} {
		if strings.Contains(program, trace) {
			t.Errorf("the binary has %q", trace)
		}
	}
}

// Ended just after a turn's start, Codex saves the message for the model but lists no
// item for it. That moment is too short to hit at will, so the test writes what it leaves.
func TestMessageThatCodexHalfRecordedIsShownToTheModelOnce(t *testing.T) {
	m := harness.New(t)
	for _, c := range []struct {
		name, end string
		ours      bool
	}{
		{"stopped", `"turn_aborted", "reason": "interrupted"`, true},
		{"killed", "", true},
		{"begun and ended by Codex", `"task_complete"`, false},
	} {
		s := m.NewSession(codex, harness.Full)
		first := s.Play()
		transcript := m.Transcript(codex, s.Get().GetAgentThreadId())
		m.Restart()
		message := dispatchUnheard(t, m, s)
		recorded := message
		if !c.ours {
			recorded = "A subagent has news."
		}
		saved, turn := m.Read(transcript), uuid.NewString()
		entries := []string{
			fmt.Sprintf(`"event_msg", "payload": {"type": "task_started", "turn_id": %q}`, turn),
			fmt.Sprintf(`"response_item", "payload": {"type": "message", "role": "user", "content": [{"type": "input_text", "text": %q}]}`, recorded),
		}
		if c.end != "" {
			entries = append(entries, fmt.Sprintf(`"event_msg", "payload": {"type": %s, "turn_id": %q}`, c.end, turn))
		}
		for _, entry := range entries {
			saved += fmt.Sprintf(`{"timestamp": "2026-01-01T00:00:00.000Z", "ordinal": %d, "type": %s}`+"\n", strings.Count(saved, "\n"), entry)
		}
		m.Write(transcript, saved)
		m.Signal("agentbridge", syscall.SIGKILL)

		s.AwaitSuccess()
		requests := m.Model.Requests()
		shown := requests[len(requests)-1].Body
		expect.Equal(t, "copies after a turn that was "+c.name,
			[]int{strings.Count(shown, first), strings.Count(shown, recorded), strings.Count(shown, message)}, []int{1, 1, 1})
	}
}

func TestAFileThatCannotBeWrittenIsAFullDisk(t *testing.T) {
	m := harness.Start(t)
	begin := &pb.BeginAttachmentRequest{
		AppSessionId: uuid.NewString(), AttachmentId: uuid.NewString(), Name: "x", ByteCount: 1, Sha256: strings.Repeat("0", 64),
	}
	expect.Equal(t, "announcing", expect.Reason(m.BeginAttachment(m.Ctx, begin)), "")
	m.FillDisk("artifacts")
	upload := &pb.UploadAttachmentRequest{AppSessionId: begin.GetAppSessionId(), AttachmentId: begin.GetAttachmentId(), Data: []byte("x")}
	expect.Equal(t, "uploading", expect.Reason(m.UploadAttachment(m.Ctx, upload)), "DISK_FULL")
}
