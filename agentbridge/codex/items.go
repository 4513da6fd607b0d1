package codex

import (
	"cmp"
	"strings"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

const paragraphBreak = "\n\n"

// A draft is a text row that is open.
type draft struct {
	text strings.Builder
	row  func(string) *pb.Row
}

// stream makes a row at the first text, since reasoning often has none.
func (t *turn) stream(key, text string, row func(string) *pb.Row) {
	switch {
	case t.drafts[key] != nil:
		t.run.Append(key, text)
	case text != "":
		t.drafts[key] = &draft{row: row}
		t.run.Put(key, agent.Open, row(text))
	default:
		return
	}
	t.drafts[key].text.WriteString(text)
}

// dropDrafts removes text that Codex is about to ask the model for again.
func (t *turn) dropDrafts() {
	for key := range t.drafts {
		t.run.Remove(key)
	}
	clear(t.drafts)
}

// heard deals with a message that Codex has recorded. Only then is it sure to
// survive a crash.
func (t *turn) heard(key string, message item, raw []byte) {
	// Codex abandons the text that a steer cuts into, without a word.
	for key, cut := range t.drafts {
		t.run.Put(key, agent.Interrupted, cut.row(cut.text.String()))
	}
	clear(t.drafts)
	switch {
	case t.thread.subagent != nil:
		var sent struct{ Params struct{ Item savedItem } }
		agent.Decode(raw, &sent)
		t.run.Put(key, agent.Completed, agent.UserRow(sent.Params.Item.typedText(), false))
	case message.ClientID == t.spec.GetMessageId():
		t.run.Delivered()
	default:
		t.run.Joined(message.ClientID)
	}
}

func (t *turn) item(it item, completed bool, raw []byte) {
	id := itemID{t.thread.id, t.id, it.ID}
	finishText := func(text string, row func(string) *pb.Row) {
		if completed && (text != "" || t.drafts[id.key()] != nil) {
			t.run.Put(id.key(), agent.Completed, row(text))
			delete(t.drafts, id.key())
		}
	}
	switch it.Type {
	case "userMessage":
		if completed {
			t.heard(id.key(), it, raw)
		}
	case "agentMessage":
		finishText(it.messageText(), agent.MessageRow)
		if sub := t.thread.subagent; sub != nil && completed {
			sub.row.GetSubagent().Result = it.messageText()
		}
	case "reasoning":
		finishText(it.reasoningText(), agent.ReasoningRow)
	case "plan":
		t.plan = it.Text
	case "contextCompaction":
		if completed {
			t.run.Notice(agent.Compacted)
		}
	case "hookPrompt", "functionCallOutput", "enteredReviewMode", "exitedReviewMode", "subAgentActivity":
	default:
		t.step(id, it, completed, raw)
	}
}

// step records a command, an edit or a tool.
func (t *turn) step(id itemID, it item, completed bool, raw []byte) {
	state, row := it.state(t.run, completed, raw), it.row(raw)
	if t.stopping && completed && state != agent.Completed {
		// Codex calls what a stop ended "failed" or "declined".
		state = agent.Interrupted
		if command := row.GetCommand(); command != nil {
			command.ExitCode = nil
		}
	}
	if command := row.GetCommand(); command != nil && state == agent.Failed && it.hitSandbox() {
		command.Advice = t.thread.root().advice
	}
	switch {
	case it.Type != "commandExecution":
		t.run.Put(id.key(), state, row)
	case completed:
		t.openCommand(id, row).close(state, it)
	default:
		t.openCommand(id, row).put(state)
	}
}

var endStates = map[string]pb.RowState{
	"": agent.Completed, "completed": agent.Completed, "failed": agent.Failed, "declined": agent.Denied, "interrupted": agent.Interrupted,
}

func (it item) endState() pb.RowState { return cmp.Or(endStates[it.Status], agent.Completed) }

func (it item) state(run *agent.Run, completed bool, raw []byte) pb.RowState {
	if !completed {
		return agent.Open
	}
	if _, known := endStates[it.Status]; !known {
		run.Unknown("item status "+it.Status, raw)
	}
	return it.endState()
}
