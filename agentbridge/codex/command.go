package codex

import (
	"bytes"
	"crypto/sha256"
	"hash"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/output"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/home"
)

// Codex sets these for each command.
const (
	threadVariable = "CODEX_THREAD_ID"
	itemVariable   = "CODEX_TOOL_CALL_ID"
)

// Codex reports a command's output twice: as a stream of deltas, and at the end as one
// aggregate, which lacks the middle of a long output.
const (
	// aggregateBytes is how much of an output Codex keeps: half from each end.
	aggregateBytes = 1 << 20
	// maxAggregateBytes is the longest that an aggregate gets when every byte is
	// replaced. A longer stream needs no digest, since it cannot be equal to one.
	maxAggregateBytes = int64(aggregateBytes * len(replacement))
	// slackPerDelta is how much longer replacement characters can make a delta
	// than the same bytes are in the aggregate.
	slackPerDelta = 8
	replacement   = "\uFFFD"
)

var omission = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\n\.\.\. (\d[\d,]*) bytes omitted \.\.\.\n`) })

// A command is in its thread's commands from when Codex announces it until it is closed,
// which may be long after its turn. server.mu guards it.
type command struct {
	id     itemID
	turn   *turn
	row    *pb.Row
	closed chan struct{}
	stream streamStats

	// Set at the first delta.
	output *agent.Output
	spool  *output.Spool
}

// streamStats describe the deltas that Codex sent for a command. They have no offsets,
// and Codex drops some unreported.
type streamStats struct {
	bytes, deltas int64
	// replaced is set once a delta has U+FFFD, which may stand for fewer bytes.
	replaced bool
	digest   hash.Hash
}

func (t *turn) openCommand(id itemID, row *pb.Row) *command {
	c := t.thread.commands[id]
	if c == nil {
		c = &command{id: id, turn: t, closed: make(chan struct{}), stream: streamStats{digest: sha256.New()}}
		t.thread.commands[id] = c
	}
	c.row = row
	return c
}

func (c *command) put(state pb.RowState) { c.turn.run.Put(c.id.key(), state, c.row) }

func (c *command) openOutput() {
	c.output = c.turn.run.Output(c.id.key(), c.row.GetCommand().GetCommandLine())
}

func (c *command) addOutput(delta string, dir home.Dir) {
	if c.output == nil {
		c.openOutput()
		c.spool = output.NewSpool(dir.Data(""))
		c.output.Follow(c.spool)
	}
	c.spool.Add(delta)
	c.stream.bytes += int64(len(delta))
	c.stream.deltas++
	c.stream.replaced = c.stream.replaced || strings.Contains(delta, replacement)
	if c.stream.bytes <= maxAggregateBytes {
		_, _ = io.WriteString(c.stream.digest, delta)
	}
}

// close ends a command with what Codex says of it, which is nothing if it died.
func (c *command) close(state pb.RowState, end item) {
	delete(c.turn.thread.commands, c.id)
	defer close(c.closed)
	c.put(state)

	if c.output == nil {
		if _, ran := end.output(); !ran {
			return
		}
		c.openOutput()
	}
	var aggregate []byte
	if end.AggregatedOutput != nil {
		aggregate = append([]byte{}, *end.AggregatedOutput...)
	}
	stream, exited := c.stream, end.ExitCode != nil
	c.output.Finish(func(stored output.Progress) output.Ending { return chooseOutput(stream, stored, aggregate, exited) })
}

func (th *thread) abandonCommands() {
	for _, c := range th.commands {
		c.close(agent.Interrupted, item{})
	}
}

// chooseOutput decides between a command's stream and its aggregate, which is nil if
// Codex gave none. An aggregate that is not cut is the whole output. One that is cut proves
// the stream whole only if the count of bytes is exact and no U+FFFD has changed it. Failing
// that, the longer one is the output, marked incomplete, and the aggregate is kept for its
// ends. The two are never joined: with repetitive output, an overlap can fit and be wrong.
func chooseOutput(stream streamStats, stored output.Progress, aggregate []byte, exited bool) output.Ending {
	if aggregate == nil {
		return output.Ending{Incomplete: !exited || stream.bytes > 0}
	}
	whole := stored.Stored == stream.bytes && !stored.Failed
	truncated, trueLength := truncation(stream, aggregate)
	if !truncated {
		digest := sha256.Sum256(aggregate)
		same := whole && stream.deltas > 0 && bytes.Equal(stream.digest.Sum(nil), digest[:])
		return output.Ending{Aggregate: aggregate, Replace: !same, TrueLength: int64(len(aggregate))}
	}

	proved := whole && !stream.replaced && stream.bytes == trueLength
	longer := !stored.Failed && stored.Stored > int64(len(aggregate))
	return output.Ending{Aggregate: aggregate, Replace: !proved && !longer, Incomplete: !proved, TrueLength: trueLength}
}

// truncation reports whether an aggregate was cut, and from what length if it
// says so beyond doubt.
func truncation(stream streamStats, aggregate []byte) (truncated bool, trueLength int64) {
	// Replacement characters only ever move the marker further in. One that a
	// command printed itself would have to be in the middle to count.
	const earliest = aggregateBytes/2 - len(replacement)
	var markers [][][]byte
	if len(aggregate) > aggregateBytes {
		markers = omission().FindAllSubmatch(aggregate[earliest:len(aggregate)-earliest], 2)
	}
	if len(markers) == 1 {
		count := strings.ReplaceAll(string(markers[0][1]), ",", "")
		if omitted, err := strconv.ParseInt(count, 10, 62); err == nil {
			return true, aggregateBytes + omitted
		}
	}
	// The older form is cut with no marker, which only a longer stream gives away.
	slack := int64(0)
	if stream.replaced {
		slack = slackPerDelta * stream.deltas
	}
	return len(markers) > 0 || stream.bytes > int64(len(aggregate))+slack, 0
}
