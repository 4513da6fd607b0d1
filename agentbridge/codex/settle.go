package codex

import (
	"bytes"
	"crypto/sha256"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/homebase/homebase/agentbridge/output"
)

const (
	// aggregateBytes is how much of an output Codex keeps: half from each end.
	aggregateBytes = 1 << 20
	// slackPerDelta is how much longer replacement characters can make a delta
	// than the same bytes are in the aggregate.
	slackPerDelta = 8
	replacement   = "\uFFFD"
)

var omission = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\n\.\.\. (\d[\d,]*) bytes omitted \.\.\.\n`) })

// A ledger counts the deltas that Codex sent for a command. They have no offsets,
// and Codex drops some without a word.
type ledger struct {
	bytes, deltas int64
	// replaced is set once a delta has U+FFFD, which may stand for fewer bytes.
	replaced bool
	digest   []byte
}

// settle decides between a command's stream and its aggregate, which is nil if
// Codex gave none. It never joins the two: with repetitive output, an overlap can
// fit and be wrong.
func settle(stream ledger, stored output.Progress, aggregate []byte, exited bool) output.Ending {
	if aggregate == nil {
		return output.Ending{Incomplete: !exited || stream.bytes > 0}
	}
	whole := stored.Stored == stream.bytes && !stored.Failed
	truncated, trueLength := truncation(stream, aggregate)
	if !truncated {
		digest := sha256.Sum256(aggregate)
		same := whole && bytes.Equal(stream.digest, digest[:])
		return output.Ending{Aggregate: aggregate, Replace: !same, TrueLength: int64(len(aggregate))}
	}

	proved := whole && !stream.replaced && stream.bytes == trueLength
	longer := !stored.Failed && stored.Stored > int64(len(aggregate))
	return output.Ending{Aggregate: aggregate, Replace: !proved && !longer, Incomplete: !proved, TrueLength: trueLength}
}

// truncation reports whether an aggregate was cut, and from what length if it
// says so beyond doubt.
func truncation(stream ledger, aggregate []byte) (truncated bool, trueLength int64) {
	// Replacement characters only ever move the marker further in. One that a
	// command printed itself would have to be in the middle to count.
	const earliest = aggregateBytes/2 - len(replacement)
	var markers [][]int
	if len(aggregate) > aggregateBytes {
		window := aggregate[earliest : len(aggregate)-earliest]
		if markers = omission().FindAllSubmatchIndex(window, 2); len(markers) == 1 {
			count := string(window[markers[0][2]:markers[0][3]])
			if omitted, err := strconv.ParseInt(strings.ReplaceAll(count, ",", ""), 10, 62); err == nil {
				return true, aggregateBytes + omitted
			}
		}
	}
	// The older form is cut with no marker, which only a longer stream gives away.
	slack := int64(0)
	if stream.replaced {
		slack = slackPerDelta * stream.deltas
	}
	return len(markers) > 0 || stream.bytes > int64(len(aggregate))+slack, 0
}
