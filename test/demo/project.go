package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/homebase/homebase/test/model"
	"github.com/homebase/homebase/test/rig"
)

const (
	buggyLine = `echo "Helo, $1!"`
	fixedLine = `echo "Hello, $1!"`
	wordPace  = 25 * time.Millisecond
)

// A project is the sample, and what the model has to say about it.
type project struct{ folder string }

// create commits the files, so that the project can have worktrees.
func (p *project) create(ctx context.Context, world *rig.World) error {
	return errors.Join(
		rig.WriteFile(filepath.Join(p.folder, "greet"), "#!/bin/sh\n"+buggyLine+"\n"),
		rig.WriteFile(filepath.Join(p.folder, "check"), `#!/bin/sh
got=$(./greet world)
if [ "$got" = "Hello, world!" ]; then echo "PASS"; else echo "FAIL: got $got"; exit 1; fi
`),
		world.Command(ctx, "git", "add", ".").Run(),
		world.Command(ctx, "git", "-c", "user.name=Demo", "-c", "user.email=demo@example.com", "commit", "--message=Say hello").Run(),
	)
}

// A scene is what the model does when a prompt has one of some words.
type scene struct {
	example, shows, words string
	steps                 []model.Step
}

// scenes are tried in order.
func (p *project) scenes() []scene {
	fix := model.Step{Edit: &model.Edit{Path: filepath.Join(p.folder, "greet"), Old: buggyLine, New: fixedLine}}
	check, report := model.Step{Command: "./check"}, model.Step{Text: "The tests said:\n\n{result}"}
	return []scene{
		{"Make a plan", "plan approval; add --permission-mode plan", "plan", []model.Step{
			{Plan: "1. Correct the spelling in greet.\n2. Run ./check."}, fix, check, report,
		}},
		{"Fix the bug", "an edit with its diff", "fix|bug|typo|edit", []model.Step{
			{Reasoning: "The greeting has lost a letter.", Preface: "I will correct the spelling.", Edit: fix.Edit}, check, report,
		}},
		{"Run the tests", "a command that needs approval", "tests?|check", []model.Step{check, report}},
		{"Write a README", "a new file", "readme|write|create", []model.Step{
			{Edit: &model.Edit{Path: filepath.Join(p.folder, "README.md"), New: "# greet\n\nSays hello."}}, {Text: "That was my whole README."},
		}},
		{"Ask me a question", "a question", "ask|question", []model.Step{
			{Question: "Which language should greet learn?", Choices: []string{"German", "Japanese"}}, {Text: "I was told: {result}"},
		}},
		{"Start something in the background", "work that outlives its turn", "background", []model.Step{
			{Command: "sleep 15; ./greet later", Background: true}, {Text: "It is running. `homebase watch` shows when it ends."},
		}},
		{"Delegate the checking", "a subagent; use claude", "delegate|subagent", []model.Step{
			{Delegate: "Run the tests"}, {Text: "I have asked a subagent to do it."},
		}},
		{"Build it", "a long log that fails, for homebase output", "build|log|output", []model.Step{
			{Command: `sleep 1; seq -f "compiling file %g of 49152" 49152; echo "error: greet has a typo"; exit 1`},
			{Text: "The build failed. I was shown only a part of its log; `homebase output` has the rest."},
		}},
		{"Do something slow", "time to try send --steer, queue, stop and output --follow", "slow|long|sleep|wait", []model.Step{
			{Command: "for i in $(seq 25); do echo step $i; sleep 1; done"}, {Text: "That took a while."},
		}},
		{"Hit the usage limit", "a limit, which holds the queue", "limit", []model.Step{{LimitResetsAt: time.Now().Add(2 * time.Hour)}}},
		{"Cause an error", "a model that fails", "error|fail|crash", []model.Step{{Status: http.StatusInternalServerError}}},
		{"Explain this project", "a streamed reply", "explain|what|describe|project|files", []model.Step{
			{Reasoning: "I should look at the files first.", Command: "ls"},
			{Text: "This project is two shell scripts. `greet` says hello, and `check` tests it. I suspect that the test fails."},
		}},
	}
}

func (p *project) menu() string {
	var menu strings.Builder
	for _, s := range p.scenes() {
		fmt.Fprintf(&menu, "  %-36q %s\n", s.example, s.shows)
	}
	return menu.String()
}

// fromAgent matches what agents and Homebase say in the user's role.
var fromAgent = regexp.MustCompile(`^\s*(<|\[|# AGENTS|The plan is approved|$)`)

func (p *project) direct(prompt string) []model.Step {
	if fromAgent.MatchString(prompt) {
		return nil
	}
	steps := []model.Step{{Text: "I am a scripted model and do not know that one. Try one of these:\n\n" + p.menu()}}
	for _, s := range p.scenes() {
		if regexp.MustCompile(`(?i)\b(` + s.words + `)\b`).MatchString(prompt) {
			steps = s.steps
			break
		}
	}
	for i := range steps {
		steps[i].Pace = wordPace
	}
	return steps
}
