package codex

import (
	"bytes"
	"os"
	"slices"
	"testing"

	"github.com/homebase/homebase/agentbridge/agent/agenttest"
	"github.com/homebase/homebase/agentbridge/tools"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/home"
	"github.com/homebase/homebase/test/expect"
)

func FuzzCodexLines(f *testing.F) {
	sample, err := os.ReadFile("testdata/lines.jsonl")
	expect.NoError(f, err)
	f.Add(sample, []byte{})
	f.Add(sample, []byte{0, 5, 5, 6, 6, 16, 15, 17, 24, 9, 0, 14})
	f.Add(bytes.ReplaceAll(sample, []byte(`":"`), []byte("\":\"\xff")), []byte{})
	f.Add(bytes.ReplaceAll(bytes.ReplaceAll(sample, []byte(`"Hello"`), []byte("7")), []byte(`"ls"`), []byte("\"\xff\"")), []byte{})
	process, spools := agenttest.ExitedProcess(f), f.TempDir()

	f.Fuzz(func(t *testing.T, script, order []byte) {
		host := new(agenttest.Host)
		first := newTurn(&pb.RunSpec{MessageId: "m"}, host.NewRun("session", "run"))
		s := newServer(process, tools.New(host), home.Dir(spools))
		close(s.ready)
		first.kind = messageTurn
		s.tryClaim(first, "t")
		for line := range agenttest.Lines(script, order) {
			s.handle(line)
		}
		s.read()
		events := host.Check(t, first.ended)
		if bytes.Equal(script, sample) && len(order) == 0 {
			said := func(event *pb.Event) bool { return event.GetUpsert().GetAgentMessage().GetText() == "Hello" }
			expect.Equal(t, "the sample is understood", slices.ContainsFunc(events, said), true)
		}
	})
}
