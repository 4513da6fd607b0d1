package codex

import (
	"crypto/sha256"
	"hash"
	"io"
	"strings"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/output"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

// Codex sets these for each command.
const (
	threadVariable = "CODEX_THREAD_ID"
	itemVariable   = "CODEX_TOOL_CALL_ID"
)

// A command is one that Codex has announced and not completed. The server's lock
// guards it.
type command struct {
	id   itemID
	turn *turn
	row  *pb.Row
	gone chan struct{}

	// Set at the first delta.
	output *agent.Output
	spool  *output.Spool
	digest hash.Hash
	stream ledger
}

func (t *turn) openCommand(id itemID, row *pb.Row) *command {
	c := t.thread.commands[id]
	if c == nil {
		c = &command{id: id, turn: t, gone: make(chan struct{})}
		t.thread.commands[id] = c
	}
	c.row = row
	return c
}

func (c *command) put(state pb.RowState) { c.turn.run.Put(c.id.key(), state, c.row) }

func (c *command) record() *agent.Output {
	return c.turn.run.Output(c.id.key(), c.row.GetCommand().GetCommandLine())
}

func (c *command) addOutput(delta, spoolFolder string) {
	if c.output == nil {
		c.output, c.spool, c.digest = c.record(), output.NewSpool(spoolFolder), sha256.New()
		c.output.Follow(c.spool)
	}
	c.spool.Add(delta)
	c.stream.bytes += int64(len(delta))
	c.stream.deltas++
	c.stream.replaced = c.stream.replaced || strings.Contains(delta, replacement)
	if c.stream.bytes <= maxAggregateBytes {
		_, _ = io.WriteString(c.digest, delta)
	}
}

// maxAggregateBytes is the longest that an aggregate gets when every byte is
// replaced. A longer stream needs no digest, since it cannot be equal to one.
const maxAggregateBytes = int64(aggregateBytes * len(replacement))

// close ends a command with what Codex says of it, which is nothing if it died.
func (c *command) close(state pb.RowState, end item) {
	delete(c.turn.thread.commands, c.id)
	defer close(c.gone)
	c.put(state)

	exited := end.ExitCode != nil
	switch {
	case c.output != nil:
		c.stream.digest = c.digest.Sum(nil)
	case end.Status == "declined", !exited && end.AggregatedOutput == nil:
		return // It may never have run.
	default:
		c.output = c.record()
	}
	var aggregate []byte
	if end.AggregatedOutput != nil {
		aggregate = append([]byte{}, *end.AggregatedOutput...)
	}
	stream := c.stream
	c.output.Finish(func(stored output.Progress) output.Ending { return settle(stream, stored, aggregate, exited) })
}

func (th *thread) abandonCommands() {
	for _, c := range th.commands {
		c.close(agent.Interrupted, item{})
	}
}
