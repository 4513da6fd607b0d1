package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestManagingProfiles(t *testing.T) {
	m := harness.Start(t)
	// The folder has never been used, so only being a profile's tells it from a project's.
	own := filepath.Join(m.Home, "my codex")
	m.Write(filepath.Join(own, "auth.json"), "key")
	expect.NoError(t, os.Symlink(own, m.Path("link")))
	m.MustCLI("profile", "add", "--agent=codex", "work", "../home/my codex")
	expect.Equal(t, "its credentials", m.Text(filepath.Join(own, "auth.json"), true), "SECRET_FILE")
	expect.Contains(t, "profiles", m.MustCLI("profile"), "default", "work", own)
	expect.Contains(t, "completion", m.MustCLI("__complete", "login", "--profile", ""), "default\nwork\n")

	for args, want := range map[string]struct {
		status int
		text   string
	}{
		"add other":                       {2, `"agent" not set`},
		"add --agent=codex ../other":      {2, "Invalid name"},
		"add --agent=codex default":       {6, "a profile default already"},
		"add --agent=codex work":          {6, "a profile work already"},
		"add --agent=codex other link":    {6, "the folder of the profile work"},
		"add --agent=codex other nowhere": {5, "no folder"},
		"remove --agent=codex default":    {6, "cannot be removed"},
		"remove --agent=claude work":      {5, "no profile work"},
	} {
		result := m.CLI(strings.Fields("profile " + args)...)
		expect.Equal(t, args, result.Status, want.status)
		expect.Contains(t, args, result.Stderr, want.text)
	}
	made, err := os.ReadDir(m.Dir().Profiles())
	expect.NoError(t, err)
	expect.Equal(t, "folders made by those", len(made), 0)

	m.MustCLI("profile", "remove", "--agent=codex", "work")
	expect.Lacks(t, "profiles", m.MustCLI("profile", "list"), "work")
	expect.Equal(t, "its credentials afterwards", m.Read(filepath.Join(own, "auth.json")), "key")
}

// The sign-ins get no further than their help.
func TestLoginStartsTheAgentsOwnSignIn(t *testing.T) {
	m := harness.New(t)
	for _, agent := range []pb.Agent{codex, claude} {
		variable, telltale := harness.AgentVariable(agent), filepath.Join(m.Root, agentName(agent))
		m.Write(telltale, fmt.Sprintf("#!/bin/sh\ncase $* in *--help) echo \"in $CODEX_HOME$CLAUDE_CONFIG_DIR.\";; esac\nexec %q \"$@\"\n", m.Env[variable]))
		m.Env[variable] = telltale
	}
	m.Up()

	// The rig's token holds for every Claude profile.
	signedIn := m.MustCLI("login", "--agent=claude", "--profile=work", "--", "--help")
	expect.Contains(t, "Claude", signedIn, "in "+m.Dir().Profiles()+"/claude/work.", "claude auth login", "claude/work is signed in")
	signedOut := m.CLI("login", "--agent=codex", "--profile=work", "--", "--help")
	expect.Contains(t, "Codex", signedOut.Stdout, "in "+m.Dir().Profiles()+"/codex/work.", "codex login")
	expect.Equal(t, "a sign-in that changed nothing", signedOut.Status, 1)

	expect.Contains(t, "doctor", m.MustCLI("doctor"), "✓ codex ", "  tested with: ", "  PATH: "+m.Env["PATH"], "✓ claude/work ", "✗ codex/work: ", "`homebase login --agent codex --profile work`")
}

func TestWaitingOutAUsageLimit(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		m.Env["TZ"] = "UTC"
		s := m.NewSession(agent, harness.Ask)
		id := s.ID[:8]
		s.Play(model.Step{Text: "Done.", UsedPercent: 40})
		expect.Contains(t, "with no limit", m.CLI("queue", "resume", "--at-reset", id).Stderr, "did not end at a usage limit")
		expect.Contains(t, "tokens", m.MustCLI("usage", id), "100 in (0 cached), 10 out", "Context: 1")

		resetsAt, release := time.Now().UTC().Add(3*time.Hour), make(chan struct{})
		s.Send(model.Step{LimitResetsAt: resetsAt, Hold: release})
		behind := s.Send()
		close(release)
		s.AwaitEnd()
		long, short := resetsAt.Format(time.RFC1123), resetsAt.Format("Jan _2 15:04")
		expect.Contains(t, "sessions", m.MustCLI("sessions"), "held, limit until "+short)
		expect.Contains(t, "queue", m.CLI("queue", id).Stderr, long, "queue resume --at-reset "+id)
		expect.Contains(t, "watch", m.MustCLI("watch", id, "--follow=false"), long)
		latest := m.MustCLI("usage")
		expect.Contains(t, "usage", latest, agentName(agent), "100%", short)
		expect.Lacks(t, "usage", latest, "40%")
		expect.Contains(t, "its history", m.MustCLI("usage", "--history"), "(5 h)", "40%", "100%")

		expect.Contains(t, "resume", m.MustCLI("queue", "resume", "--at-reset", id), long)
		m.Restart()
		expect.Contains(t, "sessions after a restart", m.MustCLI("sessions"), "resumes "+short)
		expect.Equal(t, "queue before the reset", s.Queue(), []string{"QUEUED " + behind})
		s.Resume()
		s.AwaitSuccess()
	})
}

// On a slow computer the reset comes before the crash, which must work too. Only
// Codex reports a reset that has passed.
func TestQueueResumesAtTheReset(t *testing.T) {
	m := harness.Start(t)
	s, resetsAt := m.NewSession(codex, harness.Ask), time.Now().Add(3*time.Second).Truncate(time.Second)
	s.Send(model.Step{LimitResetsAt: resetsAt})
	s.AwaitEnd()
	m.MustCLI("queue", "resume", "--at-reset", s.ID)
	later := s.Send()
	m.Crash("outbox")
	s.AwaitRow("agent Done.")
	sent := s.Rows()[slices.Index(s.Outline(), "user "+later)].GetCreatedAt().AsTime()
	expect.Equal(t, "sent before the reset", sent.Before(resetsAt), false)
	expect.Equal(t, "the hold", []any{s.Get().GetQueueHeld(), s.Get().GetResumesAt() != nil}, []any{false, false})
}
