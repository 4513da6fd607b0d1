package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/homebase/homebase/agentbridge/agent"
)

// quiet lists the notifications about a thread that we know and have no use for.
// One that ends in a slash stands for a family.
var quiet = []string{
	"autoApprovalReview/", "hook/", "item/autoApprovalReview/", "item/commandExecution/outputDelta",
	"item/commandExecution/terminalInteraction", "item/fileChange/outputDelta", "item/fileChange/patchUpdated",
	"item/mcpToolCall/progress", "item/plan/delta", "mcpServer/", "model/", "modelProvider/", "rawResponse/",
	"rawResponseItem/", "thread/archived", "thread/attachment/", "thread/compacted", "thread/deleted",
	"thread/environment/", "thread/goal/", "thread/name/", "thread/prediction/", "thread/project/", "thread/queue/",
	"thread/readState/", "thread/realtime/", "thread/reverted", "thread/sample/", "thread/section/", "thread/settings/",
	"thread/started", "thread/status/", "thread/unarchived", "turn/diff/", "turn/moderationMetadata",
}

func isQuiet(method string) bool {
	return slices.ContainsFunc(quiet, func(prefix string) bool { return strings.HasPrefix(method, prefix) })
}

func (s *server) handle(raw []byte) {
	l := new(line)
	if !agent.Decode(raw, l) {
		return // A wrapper is talking.
	}
	if l.Method == "" {
		var id string
		var err error
		if l.Error != nil {
			err = agent.Refused(title, l.Error.Message)
		}
		if json.Unmarshal(l.ID, &id) == nil {
			s.process.Reply(id, l.Result, err)
		}
		return
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if l.ID != nil {
		// A repeat takes the first one's place, which nothing could end otherwise.
		s.withdraw(func(id string, _ asking) bool { return id == string(l.ID) })
		s.serve(l, raw)
		return
	}
	if s.stuck[l.Params.ThreadID] {
		s.watchStuck(l)
	}
	if s.notifyServer(l) {
		return
	}
	if th := s.threads[l.Params.ThreadID]; th != nil {
		s.notifyThread(th, l, raw)
	} else {
		s.keepEarly(l, raw)
	}
}

// The methods below need s.mu held.

// notifyServer keeps the state that spans threads, and reports whether that was
// all there is to do.
func (s *server) notifyServer(l *line) (done bool) {
	p := &l.Params
	switch l.Method {
	case "account/rateLimits/updated":
		s.noteLimits(p.RateLimits)
		return true
	case "thread/closed":
		delete(s.strays, p.ThreadID)
		s.unloaded.Notify(p.ThreadID)
		return true
	case "serverRequest/resolved":
		s.withdraw(func(id string, _ asking) bool { return id == string(p.RequestID) })
		return true
	case "item/started":
		if p.Item.Type == "fileChange" {
			s.edits[itemID{p.ThreadID, p.TurnID, p.Item.ID}] = p.Item
		}
	case "item/completed":
		delete(s.edits, itemID{p.ThreadID, p.TurnID, p.Item.ID})
	case "turn/completed":
		s.withdraw(func(_ string, request asking) bool { return request.threadID == p.ThreadID })
		for id := range s.edits {
			if id.thread == p.ThreadID {
				delete(s.edits, id)
			}
		}
	}
	return false
}

func (s *server) notifyThread(th *thread, l *line, raw []byte) {
	p := &l.Params
	switch l.Method {
	case "turn/started":
		if p.Turn.ID != "" { // Nothing could name it later.
			s.begin(th, p)
		}
		return
	case "thread/tokenUsage/updated":
		th.countTokens(p.TokenUsage)
		return
	}
	// A command may print and end long after its turn.
	if c := th.commands[itemID{th.id, p.TurnID, cmp.Or(p.ItemID, p.Item.ID)}]; c != nil {
		switch l.Method {
		case "item/commandExecution/outputDelta":
			c.addOutput(p.Delta, s.spoolFolder)
			return
		case "item/completed":
			c.turn.step(c.id, p.Item, true, raw)
			return
		}
	}
	t := th.latest
	if t == nil || p.TurnID != "" && p.TurnID != t.id {
		return
	}

	key := itemID{th.id, t.id, p.ItemID}.key()
	switch l.Method {
	case "item/started", "item/completed":
		// A spawn has a row of its own only if it fails.
		if s.adopt(t, p.Item); !p.Item.spawns() || p.Item.Status == "failed" {
			t.item(p.Item, l.Method == "item/completed", raw)
		}
	case "item/agentMessage/delta":
		t.stream(key, p.Delta, agent.MessageRow)
	case "item/reasoning/summaryTextDelta", "item/reasoning/textDelta":
		t.stream(key, p.Delta, agent.ReasoningRow)
	case "item/reasoning/summaryPartAdded":
		if t.drafts[key] != nil {
			t.stream(key, paragraphBreak, agent.ReasoningRow)
		}
	case "turn/plan/updated":
		t.run.Put(t.id+"/steps", agent.Completed, toolRow("update_plan", p.Plan))
	case "warning", "guardianWarning":
		t.run.Notice(p.Message)
	case "error":
		// Any other comes again with the end of the turn.
		if p.WillRetry {
			t.dropDrafts()
			t.run.Retrying(strings.TrimSpace(p.Error.Message + " " + p.Error.AdditionalDetails))
		}
	case "turn/completed":
		if p.Turn.ID == t.id {
			s.complete(t, p, raw)
		}
	default:
		if !isQuiet(l.Method) {
			t.run.Unknown(l.Method, raw)
		}
	}
}

func (s *server) begin(th *thread, p *params) {
	switch {
	case th.turn != nil:
	case th.subagent != nil:
		th.assign()
	case th.latest != nil:
		t := newTurn(nil, nil)
		t.thread, th.turn = th, t
		t.run = th.latest.run.Follow(func(ctx context.Context) error { return s.await(ctx, t) })
	}
	t := th.turn
	if t == nil || t.run == nil || t.id != "" {
		return
	}
	t.id, t.announcedID, th.latest = p.Turn.ID, p.Turn.ID, t
	if t.opening.method == reviewMethod {
		t.id = cmp.Or(p.Turn.RootTurnID, t.id) // This announces the reviewer's inner turn.
	}
	if t.opening.method != "turn/start" {
		t.run.Delivered() // It has no message of ours to confirm.
	}
	close(t.started)
}

func (s *server) complete(t *turn, p *params, raw []byte) {
	for _, c := range t.thread.commands {
		switch {
		case c.turn != t, t.stopping:
		case t.opening.method == reviewMethod:
			c.close(agent.Interrupted, item{}) // It ends with the reviewer, unannounced.
		default:
			c.put(agent.Background)
		}
	}
	t.outcome = item{Status: p.Turn.Status}.endState()
	if sub := t.thread.subagent; sub != nil && p.Turn.Error != nil {
		sub.row.GetSubagent().Result = p.Turn.Error.Message
	}
	switch {
	case p.Turn.Error != nil:
		t.end(p.Turn.Error.failure(s.resetsAt))
	case p.Turn.Status == "failed", p.Turn.Status == "interrupted":
		t.end(agent.Refused(title, "it ended the turn as "+p.Turn.Status+"."))
	default:
		if p.Turn.Status != "completed" {
			t.run.Unknown("turn status "+p.Turn.Status, raw)
		}
		t.end(nil)
	}
}
