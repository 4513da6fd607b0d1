package e2e_test

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"

	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/test/expect"
	"github.com/homebase/homebase/test/harness"
	"github.com/homebase/homebase/test/model"
)

func TestOutputCommandFollowsAndPrintsWhole(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		// Codex never streams the first line, so its output gets a second generation.
		command := "echo early; " + harness.Gate("one") + `; printf 'middle \033[2J\n'; ` + harness.Gate("two") + "; echo late; exit 1"
		const printed = "early\nmiddle \x1b[2J\nlate\n"
		s := m.NewSession(agent, harness.Full)
		s.Send(model.Step{Command: command})

		follow := func(args ...string) (*bufio.Reader, func() error) {
			piped := m.Homebase(m.Ctx, append([]string{"output", s.ID[:8], "--follow"}, args...)...)
			stdout, err := piped.StdoutPipe()
			expect.NoError(t, err)
			expect.NoError(t, piped.Start())
			return bufio.NewReader(stdout), piped.Wait
		}
		pipe, waitForPipe := follow()
		matches, waitForMatches := follow("--grep=^(middle|late)", "--regex")
		term := openTerminal(t, m.Homebase(m.Ctx, "output", s.ID, "--follow"))
		s.AwaitRow("command(OPEN) " + command)
		m.Open("one")

		live, err := pipe.ReadString('J')
		expect.NoError(t, err)
		match, err := matches.ReadString('\n')
		expect.NoError(t, err)
		expect.Contains(t, "a live match", match, ":middle")
		term.expect("middle", "")
		expect.Contains(t, "without --follow", m.CLI("output", s.ID).Stderr, "still running")
		m.Open("two")

		rest, _ := io.ReadAll(pipe)
		if err := waitForPipe(); agent == codex {
			expect.Equal(t, "a pipe that missed the start", []string{live + string(rest), fmt.Sprint(err)}, []string{"middle \x1b[2J\nlate\n", "exit status 6"})
		} else {
			expect.NoError(t, err)
			expect.Equal(t, "a pipe", live+string(rest), printed)
		}
		rest, _ = io.ReadAll(matches)
		expect.NoError(t, waitForMatches())
		expect.Contains(t, "later matches", string(rest), ":late\n")
		expect.Equal(t, "lines that matched later", strings.Count(string(rest), "\n"), 1)
		expect.Equal(t, "the terminal's status", term.exitStatus(), 0)
		for _, line := range []string{"early", "middle", "late"} {
			expect.Equal(t, "times on the terminal: "+line, strings.Count(term.text(), line), 1)
		}
		expect.Lacks(t, "the terminal", term.text(), "\x1b[2J")

		s.AwaitSuccess()
		s.Play(model.Step{Command: "echo later"})
		id := s.Commands()[0].GetId()[:8]
		expect.Contains(t, "the list", m.MustCLI("output", s.ID, "--list"), id, "exit 1", "echo later")
		expect.Equal(t, "whole", m.CLI("output", s.ID, id), harness.Result{Stdout: printed})
		expect.Equal(t, "no match", m.CLI("output", s.ID, id, "--grep=absent").Status, 1)
	})
}

func TestOutputIsHonest(t *testing.T) {
	harness.ForEachAgent(t, func(t *testing.T, m *harness.Mesh, agent pb.Agent) {
		// Codex streams none of what comes at once. For Claude, the command empties
		// its own file.
		log := harness.NumberedLines(3 << 20)
		m.Write("log", log)
		s := m.NewSession(agent, harness.Full)
		if agent == codex {
			s.Play(model.Step{Command: "cat log; exit 1"})
		} else {
			s.Send(model.Step{Command: "echo first; " + harness.Gate("go") + "; echo last > /dev/stderr"})
			s.AwaitOutput(harness.AtLeast(1))
			m.Open("go")
			s.AwaitSuccess()
			log = "first\nlast\n"
		}
		result, lastLine := m.CLI("output", s.ID), log[strings.LastIndex(log[:len(log)-1], "\n")+1:len(log)-1]
		expect.Contains(t, "the warning", result.Stderr, "missing", "--ends")
		expect.Contains(t, "the ends", m.MustCLI("output", s.ID, "--ends", "--grep", lastLine), ":"+lastLine)
	})
}

func TestOutputLimitsAndPrune(t *testing.T) {
	m := harness.New(t)
	m.Env["HOMEBASE_MAX_OUTPUT"] = "lots"
	expect.Contains(t, "a wrong limit", m.CLI("up", "--listen=127.0.0.1:0").Stderr, "HOMEBASE_MAX_OUTPUT", "lots")
	m.Env["HOMEBASE_MAX_OUTPUT"] = "1 KiB"
	s := m.NewSession(claude, harness.Full)
	s.Play(model.Step{Command: "seq 2000; sleep 0.5"})
	cut := m.CLI("output", s.ID)
	expect.Equal(t, "stored", len(cut.Stdout), 1024)
	expect.Contains(t, "the warning", cut.Stderr, "Only the first 1.0 KiB")
	expect.Contains(t, "the same with --json", m.CLI("output", s.ID, "--json").Stderr, `"notice"`, "Only the first 1.0 KiB")
	expect.Contains(t, "the ends", m.MustCLI("output", s.ID, "--ends"), "\n2000\n")

	expect.Contains(t, "doctor", m.MustCLI("doctor"), "Command output takes 9.7 KiB")
	expect.Contains(t, "prune", m.MustCLI("prune", "--keep-days=1"), "Freed 0 B")
	expect.Contains(t, "prune", m.MustCLI("prune"), "Freed 9.7 KiB")
	expect.Contains(t, "afterwards", m.CLI("output", s.ID).Stderr, "deleted to free space")

	m.Env["HOMEBASE_MIN_FREE"] = "1EB"
	m.Restart()
	s.Play(model.Step{Command: "echo hi"})
	low := m.CLI("output", s.ID)
	expect.Equal(t, "on a low disk", []any{low.Stdout, harness.Artifact(s.Commands()[1]).GetSourceIncomplete()}, []any{"", true})
	expect.Contains(t, "the warning", low.Stderr, "of the disk is free")
}
