package claude

import "github.com/homebase/homebase/agentbridge/agent"

// A shownRow is a row that a later message may take back. Claude does that when it asks
// for a response again, as after a refusal or a tool call that it could not parse.
type shownRow struct {
	run  *agent.Run
	key  string
	call *call // nil for words
}

// The methods here need c.mu held.

func (c *conversation) remember(messageID string, row shownRow) {
	if row.key != "" {
		c.shown[messageID] = append(c.shown[messageID], row)
	}
}

// supersede removes the rows of some messages. A command, a subagent or a call that has
// succeeded keeps its row, since forgetting it undoes nothing that it did.
func (c *conversation) supersede(messageIDs []string) {
	for _, id := range messageIDs {
		for _, row := range c.shown[id] {
			call := row.call
			if call != nil && c.calls[call.key] == call && !call.returned {
				c.endCall(call, agent.Interrupted, commandResult{})
			}
			if call == nil || !call.succeeded && call.thread == nil && call.row.GetCommand() == nil {
				row.run.Remove(row.key)
			}
		}
		delete(c.shown, id)
	}
}
