package e2e_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestNoMessageIsSpentAgainstAKnownLimit(t *testing.T) {
	m := harness.Start(t)
	s, resetsAt := m.NewSession(codex, harness.Ask), time.Now().UTC().Add(time.Hour)
	id, first := s.ID[:8], m.Model.Script(model.Step{LimitResetsAt: resetsAt})
	limited := m.CLI("run", "--session", id, first)
	expect.Contains(t, "the offer", limited.Stderr, "To continue at the reset", "continue "+id)

	retried := m.CLI("run", "--session", id, "--json", m.Model.Script())
	expect.Equal(t, "a script that tries again", []any{retried.Status, harness.Dig(harness.Decode(t, retried.Stdout), "runEnd", "resetsAt"), s.Queue(), s.Get().GetQueueHeld()},
		[]any{4, resetsAt.Format(time.RFC3339), []string(nil), false})
	expect.Contains(t, "its error", retried.Stderr, "USAGE_LIMIT", "was not sent")

	waiting := m.Model.Script()
	sent := m.CLI("send", id, waiting)
	expect.Contains(t, "send", sent.Stderr, "held until then")
	expect.Equal(t, "the queue", s.Queue(), []string{"QUEUED " + waiting})
	expect.Lacks(t, "cancelling it", m.CLI("queue", "cancel", id, strings.TrimSpace(sent.Stdout)).Stderr, "held")

	detached := m.CLI("run", "--session", id, "--detach", waiting)
	expect.Contains(t, "run --detach", detached.Stderr, "held until then")
	expect.Equal(t, "prompts", m.Model.Prompts(), []string{first})
	m.MustCLI("queue", "resume", id)
	s.AwaitSuccess()

	m.CLI("run", "--session", id, m.Model.Script(model.Step{LimitResetsAt: resetsAt}))
	expect.Equal(t, "when the user says so", m.MustCLI("run", "--session", id, "--ignore-limit", m.Model.Script()), "Done.\n")
}

// On a slow computer the reset comes before the request, which must work too.
func TestContinuingAtTheReset(t *testing.T) {
	m := harness.Start(t)
	s, resetsAt := m.NewSession(codex, harness.Ask), time.Now().Add(4*time.Second).Truncate(time.Second)
	s.Send(model.Step{LimitResetsAt: resetsAt})
	s.AwaitEnd()
	m.MustCLI("continue", s.ID)
	m.Crash("outbox")
	expect.Eventually(t, "a second message", func() bool { return len(s.Rows()) > 2 })
	continuation := s.Rows()[2]
	expect.Contains(t, "its text", continuation.GetUserMessage().GetText(), "Continue")
	expect.Equal(t, "sent before the reset", continuation.GetCreatedAt().AsTime().Before(resetsAt), false)
}

func TestContinuingARunThatWasCutOff(t *testing.T) {
	m := harness.Start(t)
	s := m.NewSession(codex, harness.Full)
	expect.Equal(t, "with nothing to continue", m.CLI("continue", s.ID).Status, 7)
	first := s.Send(model.Step{Command: harness.Sleep}, model.Step{Text: "Finished."})
	m.AwaitSleeping(1)
	behind := s.Send()
	m.Restart()
	expect.Contains(t, "the offer", m.CLI("queue", s.ID).Stderr, "continue "+s.ID[:8])

	m.MustCLI("continue", s.ID)
	s.AwaitSuccess()
	outline := strings.Join(s.Outline(), "\n")
	expect.Contains(t, "timeline", outline, "Continue from where you left off.\nagent Finished.\nend\nuser "+behind)
	expect.Equal(t, "prompts", m.Model.Prompts(), []string{first, behind})
}

func TestRateLimitKeepsItsExitStatus(t *testing.T) {
	m := harness.Start(t)
	limited := m.CLI("run", "--agent=codex", m.Model.Script(model.Step{Status: http.StatusTooManyRequests}))
	expect.Equal(t, "status", limited.Status, 4)
	expect.Contains(t, "its message", limited.Stderr, "too many requests", "continue ")
	expect.Contains(t, "sessions", m.MustCLI("sessions"), "rate-limit")
}
