package e2e_test

import (
	"strings"
	"testing"

	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestSteeringAndReplacingFromTheCommandLine(t *testing.T) {
	m := harness.Start(t)
	s := m.NewSession(codex, harness.Ask)
	id := s.ID[:8]
	timeline := func() string { return m.MustCLI("watch", id, "--follow=false") }
	expect.Contains(t, "with nothing sent", m.CLI("send", id, "--replace=last", "Hello.").Stderr, "No message has been sent")

	opening, steer := m.Model.Script(model.Step{Command: "touch file && echo made"}), m.Model.Script()
	openingID := m.MustCLI("send", id, opening)[:8]
	s.AwaitRequest()
	watcher := openTerminal(t, m.Homebase(m.Ctx, "watch", id))
	watcher.expect("Allow?", "")
	steered := m.Calls("SteerRun")
	m.MustCLI("send", id, "--steer", steer)
	expect.Eventually(t, "the steer to leave", func() bool { return m.Calls("SteerRun") > steered })
	expect.Contains(t, "with a message queued", m.CLI("send", id, "--replace=last", "Hello.").Stderr, "still in the queue")
	s.Answer(harness.Allow)
	s.AwaitSuccess()
	expect.Contains(t, "watch", timeline(), "> "+opening+"  ("+openingID+")", "> "+steer+"  (steered)")

	second, third := m.Model.Script(), m.Model.Script()
	expect.Contains(t, "replacing by id", m.CLI("send", id, "--replace", openingID, second).Stderr, opening, "Files are not restored")
	s.AwaitSuccess()
	watcher.expect("Files were not restored", "\x03")
	expect.Equal(t, "watch after Ctrl-C", watcher.exitStatus(), 0)
	expect.Lacks(t, "the live timeline", watcher.text(), "withdrew")
	m.MustCLI("send", id, "--replace=last", "--fast", third)
	s.AwaitSuccess()
	expect.Contains(t, "watch", timeline(), "> "+third)
	expect.Lacks(t, "watch", timeline(), "> "+opening, steer, second)
	expect.Equal(t, "search", m.MustCLI("search", second), "")
	expect.Equal(t, "the file", m.Exists("file"), true)

	commands := strings.Join(strings.Fields(m.MustCLI("commands", id)), " ")
	expect.Contains(t, "commands", commands, "/clear ", "/compact Summarize", "/theme (terminal only)")
	expect.Equal(t, "those of the folder", m.MustCLI("commands", "--agent=codex"), m.MustCLI("commands", id))
}

func TestLookingIntoASubagentAndWhatTheAgentShows(t *testing.T) {
	m := harness.Start(t)
	m.Write("my report.html", "")
	s := m.NewSession(claude, harness.Ask)
	id := s.ID[:8]
	s.Play(
		model.Step{Tool: "show_document", Input: map[string]any{"path": "my report.html", "title": "Results\x1b[2J"}},
		model.Step{Tool: "notify_user", Input: map[string]any{"text": "Look\x1b[2J here."}},
	)
	shown := m.MustCLI("watch", id, "--follow=false") + m.MustCLI("sessions")
	expect.Contains(t, "watch and sessions", shown, "`homebase open --session "+id+" 'my report.html'`", "notifies you: Look here.", `! Look\x1b[2J here.`)
	expect.Lacks(t, "watch and sessions", shown, "\x1b")

	s.Send(model.Step{Delegate: m.Model.Script(model.Step{Command: "touch inner"}, model.Step{Text: "Found a platypus."})})
	thread := s.AwaitSubagent().ThreadID[:8]
	s.AwaitRow("request(OPEN)")
	inside := openTerminal(t, m.Homebase(m.Ctx, "watch", id, "--thread", thread[:4]))
	inside.expect("$ touch inner", "")
	expect.Contains(t, "approve", m.CLI("approve", id).Stderr, "Subagent "+thread+" asks:", "touch inner")
	inside.expect("platypus", "\x03")
	expect.Equal(t, "watch after Ctrl-C", inside.exitStatus(), 0)
	s.AwaitRow("subagent Found a platypus.")

	expect.Contains(t, "subagents", m.MustCLI("subagents", id), thread, "completed", "Help out", "Found a platypus.")
	expect.Contains(t, "completion", m.MustCLI("__complete", "watch", id, "--thread", ""), thread+"\tHelp out")
	outside := m.MustCLI("watch", id, "--follow=false")
	expect.Contains(t, "the session's timeline", outside, "subagent "+thread+": Help out", "finished: Found a platypus.")
	expect.Lacks(t, "the session's timeline", outside, "$ touch inner")
	expect.Contains(t, "search", m.MustCLI("search", "platypus"), id+" --thread "+thread)
	expect.Contains(t, "export", m.MustCLI("export", id, "--thread", thread), "```sh\ntouch inner\n```")
	expect.Equal(t, "another thread", m.CLI("watch", id, "--thread=zzz").Status, 5)
}
