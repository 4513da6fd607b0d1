package claude

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/homebase/homebase/agentbridge/agent"
)

const subagentTool = "Agent"

// The methods here need the conversation's lock held.

// delegate makes a call's row a subagent's, whose timeline starts with its task.
func (c *call) delegate(description, prompt string) {
	c.thread = c.run.Thread(c.key)
	c.row = agent.SubagentRow(c.thread, cmp.Or(description, "Subagent"), prompt)
	if prompt != "" {
		c.thread.Put("task", agent.Completed, agent.UserRow(prompt, false))
	}
}

// subagentStarted ties a task to its call. That may be one that resumes an earlier
// subagent, or one that has ended: a subagent wakes when its background command ends.
func (c *conversation) subagentStarted(l *line) {
	if t := c.current; t != nil && l.ToolUseID == "" && c.subagents[l.TaskID] == nil {
		t.delivered() // The message is a skill that forks, with no call.
		c.subagents[l.TaskID] = &call{run: t.run, key: l.TaskID}
	}
	call := cmp.Or(c.calls[l.ToolUseID], c.subagents[l.TaskID])
	if call == nil {
		return
	}
	if c.calls[call.key] == nil {
		c.calls[call.key] = call
		call.returned, call.taskEnd = true, nil
	}
	c.subagents[l.TaskID] = call
	if call.thread == nil {
		call.delegate(l.Description, l.Prompt)
	}
	if call.returned {
		call.put(agent.Background)
	} else {
		call.put(agent.Open)
	}
}

// subagentSays puts a subagent's message in its timeline. Claude sends no deltas
// for those.
func (c *conversation) subagentSays(l *line) {
	if call := c.subagents[l.AgentID]; call != nil {
		call.countTokens(l, &c.tokens)
		subagent := call.row.GetSubagent()
		subagent.Result = cmp.Or(c.assistant(newTurn(nil, call.thread), l), subagent.GetResult())
	}
}

// endSteps ends the calls that a subagent left open. Its background commands go on.
func (c *conversation) endSteps(thread *agent.Run) {
	for _, step := range c.calls {
		if step.run == thread && !step.returned {
			c.endCall(step, agent.Interrupted, commandResult{})
		}
	}
}

// outcomeInText reads from a subagent's result what comes as fields with any other.
func (c *conversation) outcomeInText(text string) (outcome toolOutcome) {
	if text == noOutput {
		return outcome
	}
	outcome.Stdout = text
	if preview, ok := strings.CutPrefix(text, previewTag+"\n"); ok {
		heading, _, _ := strings.Cut(preview, "\n")
		// A command could have printed this, so the path must be one of Claude's.
		if _, path, _ := strings.Cut(heading, "Full output saved to: "); strings.HasSuffix(filepath.Dir(path), "/"+c.id+"/tool-results") {
			outcome.PersistedOutputPath = path
		}
	}
	return outcome
}
