package codex

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/homebase/homebase/agentbridge/output"
	"github.com/homebase/homebase/test/expect"
)

func statsOf(stream string, deltas int) streamStats {
	digest := sha256.New()
	digest.Write([]byte(stream))
	return streamStats{int64(len(stream)), int64(deltas), strings.Contains(stream, replacement), digest}
}

// lossy decodes bytes as Codex does.
func lossy(raw string) string { return string([]rune(raw)) }

func aggregateOf(raw string) string {
	if len(raw) <= aggregateBytes {
		return lossy(raw)
	}
	const half = aggregateBytes / 2
	return fmt.Sprintf("%s\n... %d bytes omitted ...\n%s", lossy(raw[:half]), len(raw)-aggregateBytes, lossy(raw[len(raw)-half:]))
}

func TestChooseOutput(t *testing.T) {
	big := strings.Repeat("0123456\n", 3<<17)
	cut, marker := aggregateOf(big), "\n... 5 bytes omitted ...\n"
	for name, c := range map[string]struct {
		stream, aggregate string
		failed            bool
		want              string
	}{
		"equal":                         {"hi\n", "hi\n", false, "keep whole 3"},
		"no stream":                     {"", "hi\n", false, "replace whole 3"},
		"same length":                   {"ab", "ba", false, "replace whole 2"},
		"failed append":                 {"hi\n", "hi\n", true, "replace whole 3"},
		"printed marker":                {"", "a" + marker + "b", false, "replace whole 27"},
		"exactly the limit":             {"", big[:1<<20], false, "replace whole 1048576"},
		"proved":                        {big, cut, false, "keep whole 3145728"},
		"one byte short":                {big[1:], cut, false, "keep incomplete 3145728"},
		"one byte long":                 {big + "x", cut, false, "keep incomplete 3145728"},
		"count made unsafe":             {big[3:] + replacement, cut, false, "keep incomplete 3145728"},
		"shorter than the aggregate":    {big[:1000], cut, false, "replace incomplete 3145728"},
		"failed append of a long one":   {big, cut, true, "replace incomplete 3145728"},
		"count with separators":         {big, strings.Replace(cut, "2097152", "2,097,152", 1), false, "keep whole 3145728"},
		"two markers":                   {big, strings.Replace(cut, "...\n", "...\n"+marker, 1), false, "keep incomplete 0"},
		"cut with no marker":            {big, big[:1<<20], false, "keep incomplete 0"},
		"barely cut with no marker":     {big[:1<<20+1], big[:1<<20], false, "keep incomplete 0"},
		"longer only by a replacement":  {"a" + replacement + replacement, "a" + replacement, false, "replace whole 4"},
		"character split by the cutoff": {"x" + strings.Repeat("é", 1<<20), aggregateOf("x" + strings.Repeat("é", 1<<20)), false, "keep whole 2097153"},
	} {
		ending := chooseOutput(statsOf(c.stream, 400), output.Progress{Stored: int64(len(c.stream)), Failed: c.failed}, []byte(c.aggregate), true)
		got := fmt.Sprint(map[bool]string{false: "keep ", true: "replace "}[ending.Replace], map[bool]string{false: "whole ", true: "incomplete "}[ending.Incomplete], ending.TrueLength)
		expect.Equal(t, name, got, c.want)
	}

	expect.Equal(t, "no output", chooseOutput(streamStats{}, output.Progress{}, nil, true), output.Ending{})
	expect.Equal(t, "no aggregate", chooseOutput(statsOf("a", 1), output.Progress{Stored: 1}, nil, true), output.Ending{Incomplete: true})
	expect.Equal(t, "no end", chooseOutput(streamStats{}, output.Progress{}, nil, false), output.Ending{Incomplete: true})
	limited := chooseOutput(statsOf(big, 400), output.Progress{Stored: 2 << 20, Limited: true}, []byte(cut), true)
	expect.Equal(t, "at a limit", []bool{limited.Replace, limited.Incomplete}, []bool{false, true})
}

// Whatever Codex drops, an output that is called whole is whole, and one that is
// not keeps its true ends.
func TestChooseOutputIsHonest(t *testing.T) {
	const deltaBytes = 8 << 10
	wholes := 0
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		unit := []string{"same line\n", "a\xffb\n", "\xff", "\n... 7 bytes omitted ...\nx"}[random.IntN(4)]
		size := []int{0, 100, 20_000, aggregateBytes - 1, aggregateBytes, aggregateBytes + 1, 3 << 19}[random.IntN(7)]
		raw := strings.Repeat(unit, size/len(unit)+1)[:size]

		var stream strings.Builder
		deltas, lossRate := 0, []float64{0, 0, 0.01, 0.7}[random.IntN(4)]
		for offset := 0; offset < size; offset += deltaBytes {
			if random.Float64() >= lossRate {
				stream.WriteString(lossy(raw[offset:min(size, offset+deltaBytes)]))
				deltas++
			}
		}
		aggregate := []byte(aggregateOf(raw))
		ending := chooseOutput(statsOf(stream.String(), deltas), output.Progress{Stored: int64(stream.Len())}, aggregate, true)

		stored := stream.String()
		if ending.Replace {
			stored = string(aggregate)
		}
		switch {
		case !ending.Incomplete && stored != lossy(raw):
			t.Errorf("seed %d: %d bytes pass for all of %d", seed, len(stored), size)
		case ending.Incomplete && (!bytes.Equal(ending.Aggregate, aggregate) || len(stored) < max(stream.Len(), len(aggregate))):
			t.Errorf("seed %d: an incomplete output kept less than it could", seed)
		case !ending.Incomplete:
			wholes++
		}
	}
	if wholes < 20 {
		t.Errorf("only %d outputs were whole, so the property says little", wholes)
	}
}
