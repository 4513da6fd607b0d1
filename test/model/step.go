package model

import "time"

// A Step is one response of the model. Each dialect spells it with the tools that
// its agent has. Set one of the fields in the first group.
type Step struct {
	// Text ends the turn. In it, {result} stands for the latest tool result.
	Text string
	// Command is for the shell.
	Command string
	// Commands run side by side, if the agent sees fit.
	Commands []string
	// Read is a path whose first line is read.
	Read string
	// Edit creates a file if Old is empty, and otherwise replaces one line.
	Edit *Edit
	// Question offers Choices.
	Question string
	Plan     string
	// MCPTool is "server/tool", called with no arguments.
	MCPTool string
	// Tool is one of Homebase's, or Codex's own as "namespace.name". It is called with Input.
	Tool string
	// Delegate gives a subagent this prompt.
	Delegate string
	// Status fails the request.
	Status int
	// LimitResetsAt fails the request as over the plan's limit.
	LimitResetsAt time.Time

	// Reasoning and Preface come before the response itself.
	Reasoning, Preface string
	// Narration is a progress update, which Claude gets as a block of thinking.
	Narration string
	Choices   []string
	Input     map[string]any
	// UsedPercent is reported as the use of the plan's five-hour window.
	UsedPercent int
	// Multiple lets the user pick several of the Choices, with Claude.
	Multiple bool
	// Background returns from a command while it runs.
	Background bool
	// Timeout is how long Claude waits for a command before it moves it to the background.
	Timeout time.Duration
	// Escalate asks to run a command outside Codex's sandbox.
	Escalate bool
	// Hold stalls a text after its first word, and any other step at its start,
	// until it is closed.
	Hold <-chan struct{}
	// Pace is the time between words.
	Pace time.Duration
	// BreakOnce drops the connection after a text's first word, the first time.
	BreakOnce bool

	planFile bool // the first half of a plan, for Claude
}

// An Edit is a change to a file at an absolute path. Only Codex can delete one.
type Edit struct {
	Path, Old, New string
	Delete         bool
}

// calls returns a step for each tool call in this one.
func (s Step) calls() (calls []Step) {
	for _, command := range s.Commands {
		calls = append(calls, Step{Command: command})
	}
	if calls == nil {
		return []Step{s}
	}
	return calls
}

func (s Step) input() object {
	if s.Input == nil {
		return object{}
	}
	return s.Input
}

// WindowResetsAt is the reset time that goes with UsedPercent.
func WindowResetsAt() time.Time { return started.Add(4 * time.Hour).Truncate(time.Second) }

var started = time.Now()
