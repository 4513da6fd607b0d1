package main

import (
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/homebase/homebase/test/model"
)

const (
	buggyLine = `echo "Helo, $1!"`
	fixedLine = `echo "Hello, $1!"`
	wordPace  = 25 * time.Millisecond

	firstUsedPercent, lastUsedPercent = 12, 95

	explanation = "This project is three shell scripts:\n\n" +
		"- `greet` says hello to whoever you name.\n" +
		"- `check` tests it.\n" +
		"- `build` prints a long log, and then runs the tests.\n\n" +
		"All of `greet` is this:\n\n" +
		"```sh\n#!/bin/sh\n" + buggyLine + "\n```\n\n" +
		"The greeting has **lost a letter**, so I expect a test to fail. Say *Fix the bug* and I will correct it."
)

// A scene is what the model does when a prompt has one of some words.
type scene struct {
	example, shows, words string
	steps                 []model.Step
}

// scenes are tried in order.
func (p *project) scenes() []scene {
	fix := model.Step{Edit: &model.Edit{Path: filepath.Join(p.folder, "greet"), Old: buggyLine, New: fixedLine}}
	check := model.Step{Command: "./check"}
	fixed := model.Step{Text: "The fix is one letter in `greet`:\n\n```diff\n-" + buggyLine + "\n+" + fixedLine + "\n```"}
	show := func(path, title string) model.Step {
		return model.Step{Tool: "show_document", Input: map[string]any{"path": path, "title": title}}
	}
	return []scene{
		{"Make a plan", "a plan to approve, in plan mode", "plan", []model.Step{
			{Plan: "1. Correct the spelling in `greet`.\n2. Run `./check`."}, fix, check, fixed,
		}},
		{"Fix the bug", "an edit with its diff", "fix|bug|typo|edit", []model.Step{
			{Reasoning: "The greeting has lost a letter.", Preface: "I will correct the spelling.", Edit: fix.Edit}, check, fixed,
		}},
		{"Run the tests", "a command that needs approval", "tests?|check", []model.Step{
			check, {Text: "The output of `./check` has a line for each test. If one fails, say *Fix the bug*."},
		}},
		{"Show me the report", "an HTML page, an image and Markdown", "show|report|image|diagram|readme", []model.Step{
			show("README.md", "The README"), show("docs/flow.svg", "How greet works"), show("docs/report.html", "Who was greeted"),
			{Text: "Here are the README, a diagram and the report. The report is a live page: change `docs/greetings.json` and reload it."},
		}},
		{"Write a changelog", "a new file", "changelog|write|create", []model.Step{
			{Edit: &model.Edit{Path: filepath.Join(p.folder, "CHANGELOG.md"), New: "# Changelog\n\n## 1.0\n\n- Says hello."}},
			{Text: "I have started `CHANGELOG.md`."},
		}},
		{"Ask me a question", "a question", "ask|question", []model.Step{
			{Question: "Which language should greet learn?", Choices: []string{"German", "Japanese"}}, {Text: "I was told:\n\n```\n{result}\n```"},
		}},
		{"Start something in the background", "work that outlives its turn", "background", []model.Step{
			{Command: "sleep 15; ./greet later", Background: true}, {Text: "It is running, and will end in 15 seconds."},
		}},
		{"Delegate the checking", "a subagent, with Claude Code", "delegate|subagent", []model.Step{
			{Delegate: "Run the tests"}, {Text: "I have asked a subagent to do it."},
		}},
		{"Build it", "a long log, with colours and a progress line", "build|log|output", []model.Step{
			{Command: "./build"}, {Text: "I was shown only a part of the log. You have all of it: open the output, and search it for `warning`."},
		}},
		{"Do something slow", "time to steer, queue and stop", "slow|long|sleep|wait", []model.Step{
			{Command: "for i in $(seq 25); do echo step $i; sleep 1; done"}, {Text: "That took a while."},
		}},
		{"Hit the usage limit", "a limit, which holds the queue", "limit", []model.Step{{LimitResetsAt: time.Now().Add(2 * time.Hour)}}},
		{"Cause an error", "a model that fails", "error|fail|crash", []model.Step{{Status: http.StatusInternalServerError}}},
		{"Explain this project", "a streamed reply", "explain|what|describe|project|files", []model.Step{
			{Reasoning: "I should look at the files first.", Command: "ls"}, {Text: explanation},
		}},
	}
}

// menu lists the scenes, in a format that takes a prompt and what it shows.
func (p *project) menu(format string) string {
	var menu strings.Builder
	for _, s := range p.scenes() {
		fmt.Fprintf(&menu, format, s.example, s.shows)
	}
	return menu.String()
}

// fromAgent matches what agents and Homebase say in the user's role.
var fromAgent = regexp.MustCompile(`^\s*(<|\[|# AGENTS|The plan is approved|$)`)

func (p *project) direct(prompt string) []model.Step {
	if fromAgent.MatchString(prompt) {
		return nil
	}
	steps := []model.Step{{Text: "I am a scripted model and do not know that one. Try one of these:\n\n" + p.menu("- **%s**: %s\n")}}
	for _, s := range p.scenes() {
		if regexp.MustCompile(`(?i)\b(` + s.words + `)\b`).MatchString(prompt) {
			steps = s.steps
			break
		}
	}
	used := min(firstUsedPercent+int(p.requests.Add(1)), lastUsedPercent)
	for i := range steps {
		steps[i].Pace, steps[i].UsedPercent = wordPace, used
	}
	return steps
}
