package codex

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/homebase/homebase/agentbridge/agent"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// Everything in this file needs server.mu held.

// handleNotification keeps the state that spans threads, and passes on the rest.
func (s *server) handleNotification(m *message) {
	n := &m.Params
	n.Item.raw = m.raw
	if s.stuck[n.ThreadID] {
		s.watchStuck(m)
	}
	if slices.Contains(ignored, m.Method) {
		return
	}
	if p, found := problemIn(m); found {
		s.reportProblem(n.ThreadID, p)
		return
	}
	switch m.Method {
	case rateLimitsUpdated:
		s.reportLimits(n.RateLimits)
		return
	case threadClosed:
		delete(s.orphans, n.ThreadID)
		delete(s.untold, n.ThreadID)
		s.unloaded.Notify(n.ThreadID)
		return
	case requestResolved:
		s.withdraw(string(n.RequestID))
		return
	case itemStarted:
		if n.Item.Type == "fileChange" {
			s.edits[n.itemID()] = n.Item
		}
	case itemCompleted:
		delete(s.edits, n.itemID())
	case turnCompleted:
		s.withdrawAll(n.ThreadID)
		maps.DeleteFunc(s.edits, func(id itemID, _ item) bool { return id.thread == n.ThreadID })
	}
	switch th := s.threads[n.ThreadID]; {
	case th != nil:
		s.notifyThread(th, m)
	case n.ThreadID == "":
		for _, t := range s.audience() {
			t.run.Unknown(m.Method, m.raw)
		}
	default:
		s.notifyOrphan(m)
	}
}

func (n *notification) itemID() itemID {
	return itemID{n.ThreadID, n.TurnID, cmp.Or(n.ItemID, n.Item.ID)}
}

func (s *server) notifyThread(th *thread, m *message) {
	n := &m.Params
	c := th.commands[n.itemID()] // A command may print and end long after its turn.
	switch {
	case m.Method == turnStarted:
		s.turnStarted(th, n)
		s.tellProblems(th.id)
	case m.Method == tokenUsageUpdated:
		th.countTokens(n.TokenUsage)
	case m.Method == commandOutputDelta:
		if c != nil { // Otherwise we have closed its output.
			c.addOutput(n.Delta, s.dir)
		}
	case m.Method == itemCompleted && c != nil:
		c.turn.recordStep(c.id, n.Item, true)
	case th.latest == nil:
	// A command's input and a hook's end may name an earlier turn.
	case n.TurnID == "", n.TurnID == th.latest.id, m.Method == commandInput, m.Method == hookStarted, m.Method == hookCompleted:
		s.notifyTurn(th.latest, m)
	}
}

func (s *server) notifyTurn(t *turn, m *message) {
	n := &m.Params
	key := t.itemID(n.ItemID).key()
	switch m.Method {
	case itemStarted, itemCompleted:
		s.adopt(t, n.Item)
		// A spawn has a row of its own only if it fails.
		if !n.Item.spawns() || n.Item.Status == "failed" {
			t.recordItem(n.Item, m.Method == itemCompleted)
		}
	case messageDelta:
		t.appendText(key, n.Delta, agent.MessageRow)
	case summaryDelta, reasoningDelta:
		t.appendText(key, n.Delta, agent.ReasoningRow)
	case summaryPartAdded:
		if t.drafts[key] != nil {
			t.appendText(key, paragraphBreak, agent.ReasoningRow)
		}
	case turnPlanUpdated:
		row := toolRow("update_plan", n.Plan)
		row.GetToolCall().Result = n.Explanation
		t.run.Put(t.id+"/steps", agent.Completed, row)
	case commandInput:
		if n.Stdin != "" { // Otherwise it only waits for output.
			t.run.Put(uuid.NewString(), agent.Completed, toolRow("write_stdin", map[string]string{"input": n.Stdin}))
		}
	case hookStarted:
		t.hookStarted(n.Run)
	case hookCompleted:
		t.hookCompleted(n.Run)
	case turnCompleted:
		if n.Turn.ID == t.id {
			s.turnCompleted(t, m)
		}
	default:
		t.remark(m)
	}
}

// remark shows a notification that says how a turn is going.
func (t *turn) remark(m *message) {
	n := &m.Params
	switch m.Method {
	case turnFailing:
		// Any other comes again with the end of the turn.
		if n.WillRetry {
			t.dropDrafts()
			t.run.Retrying(n.Error.text())
		}
	case guardianWarning, authRecovered:
		t.run.Notice(n.Message)
	case authRecovering:
		t.run.Retrying(n.Message)
	case modelRerouted:
		t.run.Notice(fmt.Sprintf("The provider sent this turn to %s instead of %s (%s).", n.ToModel, n.FromModel, n.Reason))
	case safetyBuffering:
		if n.ShowBufferingUI {
			t.run.Put(t.id+"/buffering", agent.Completed, agent.NoticeRow("The provider holds the reply back while it runs extra safety checks."))
		}
	case strictReview:
		t.run.Put(t.id+"/strict", agent.Completed, agent.NoticeRow("Codex gives this turn's tool calls an extra safety review, so they may take longer."))
	default:
		t.run.Unknown(m.Method, m.raw)
	}
}

func (s *server) turnStarted(th *thread, n *notification) {
	switch {
	case n.Turn.ID == "":
		return // Nothing could name it later.
	case th.turn != nil:
	case th.subagent != nil:
		th.openSubagentTurn()
	case th.latest != nil:
		t := newTurn(nil, nil)
		t.thread, th.turn = th, t
		t.run = th.latest.run.Follow(func(ctx context.Context) error { return s.await(ctx, t) })
	}
	t := th.turn
	if t == nil || t.run == nil || t.id != "" {
		return
	}
	th.latest = t
	t.id, t.announcedID = n.Turn.ID, n.Turn.ID
	if t.kind == reviewTurn {
		t.id = cmp.Or(n.Turn.RootTurnID, t.id) // This announces the reviewer's inner turn.
	}
	if t.kind == messageTurn {
		t.unconfirmed = []string{t.spec.GetMessageId()}
	} else {
		t.run.Delivered() // It has no message of ours to confirm.
	}
	close(t.started)
}

func (s *server) turnCompleted(t *turn, m *message) {
	for _, c := range t.thread.commands {
		switch {
		case c.turn != t, t.stopping:
		case t.kind == reviewTurn:
			c.close(agent.Interrupted, item{}) // It ends with the reviewer, unannounced.
		default:
			c.put(agent.Background)
		}
	}
	ended := m.Params.Turn
	t.outcome = endState(ended.Status)
	switch {
	case t.blocked != nil:
		t.end(t.blocked)
	case ended.Error != nil:
		if sub := t.thread.subagent; sub != nil {
			sub.row.GetSubagent().Result = ended.Error.Message
		}
		t.end(ended.Error.classify(s.limits.resetsAt()))
	case ended.Status == "failed", ended.Status == "interrupted":
		t.end(agent.Refused(title, "it ended the turn as "+ended.Status+"."))
	case ended.Status == "completed":
		t.end(nil)
	default:
		t.run.Unknown("turn status "+ended.Status, m.raw)
		t.end(nil)
	}
}

// A draft is a text row that is open.
type draft struct {
	text strings.Builder
	row  func(string) *pb.Row
}

// appendText makes a row at the first text, since reasoning often has none.
func (t *turn) appendText(key, text string, row func(string) *pb.Row) {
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

func (t *turn) completeText(key, text string, row func(string) *pb.Row) {
	if text != "" || t.drafts[key] != nil {
		t.run.Put(key, agent.Completed, row(text))
		delete(t.drafts, key)
	}
}

// dropDrafts removes text that Codex is about to ask the model for again.
func (t *turn) dropDrafts() {
	for key := range t.drafts {
		t.run.Remove(key)
	}
	clear(t.drafts)
}

func (t *turn) recordItem(it item, completed bool) {
	id := t.itemID(it.ID)
	switch {
	case it.isStep():
		t.recordStep(id, it, completed)
	case it.Type == "plan":
		t.plan = it.Text
	case !completed:
	case it.Type == "userMessage":
		t.recordUserMessage(id.key(), it)
	case it.Type == "agentMessage":
		t.completeText(id.key(), it.messageText(), agent.MessageRow)
		if sub := t.thread.subagent; sub != nil {
			sub.row.GetSubagent().Result = it.messageText()
		}
	case it.Type == "reasoning":
		t.completeText(id.key(), it.reasoningText(), agent.ReasoningRow)
	case it.Type == "contextCompaction":
		t.run.Notice(agent.Compacted)
	}
}

// recordUserMessage is for a message that Codex has saved. Only then is it sure to
// survive a crash.
func (t *turn) recordUserMessage(key string, it item) {
	// Codex abandons the text that a steer cuts into, and does not report that.
	for key, cut := range t.drafts {
		t.run.Put(key, agent.Interrupted, cut.row(cut.text.String()))
	}
	clear(t.drafts)
	t.settle(it.ClientID)
	switch {
	case t.thread.subagent != nil:
		t.run.Put(key, agent.Completed, agent.UserRow(it.userText(), false))
	case it.ClientID == t.spec.GetMessageId():
		t.run.Delivered()
	default:
		t.run.Joined(it.ClientID)
	}
}

// recordStep records a command, an edit or a tool.
func (t *turn) recordStep(id itemID, it item, completed bool) {
	row := it.stepRow()
	state := agent.Open
	if completed {
		state = endState(it.Status)
		if _, known := endStates[it.Status]; !known {
			t.run.Unknown("item status "+it.Status, it.raw)
		}
	}
	stopped := t.stopping && completed && state != agent.Completed
	if stopped {
		state = agent.Interrupted // Codex calls what a stop ended "failed" or "declined".
	}
	switch {
	case it.Type != "commandExecution":
		t.run.Put(id.key(), state, row)
		return
	case stopped:
		row.GetCommand().ExitCode = nil
	case state == agent.Failed && it.hitSandbox():
		row.GetCommand().Advice = t.thread.root().settings.advice
	}
	c := t.openCommand(id, row)
	if completed {
		c.close(state, it)
	} else {
		c.put(state)
	}
}
