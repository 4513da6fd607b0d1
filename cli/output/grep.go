package output

import (
	"context"
	"hash/maphash"
	"maps"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/client"
	"github.com/homebase/homebase/internal/fault"
)

// A grepper prints each matching line of an output once, through its generations.
type grepper struct {
	*reader
	request  *pb.SearchOutputRequest
	lastLine int64
	found    bool

	// printed and repeats count lines by the hash of their text: all that were printed,
	// and those of them that the search of a new generation has yet to meet again.
	seed             maphash.Seed
	printed, repeats map[uint64]int
}

func (o *reader) grep(ctx context.Context, flags *options) error {
	g := &grepper{reader: o, seed: maphash.MakeSeed(), printed: map[uint64]int{}, request: &pb.SearchOutputRequest{
		AppSessionId: o.sessionID, Query: flags.grep, Regex: flags.regex, IgnoreCase: flags.ignoreCase, Part: o.part, PageSize: client.LargePage,
	}}
	err := o.eachState(ctx, flags.follow, func(artifact *pb.Artifact) error {
		if artifact.GetGeneration() != g.request.GetCommandOutput().GetArtifact().GetGeneration() {
			g.startOver()
		}
		return g.searchRest(ctx, artifact)
	})
	if err != nil {
		return err
	}
	o.warnOfGaps()
	if !g.found {
		return fault.RunFailed.Because(reason.NoMatch, "No line matches.")
	}
	return nil
}

func (g *grepper) startOver() {
	if g.found {
		g.Progress().Line(view.Yellow, "The agent's final account differs from what it streamed, which the line numbers so far count. Any further matches follow.")
	}
	g.request.PageToken = ""
	g.lastLine = 0
	g.repeats = maps.Clone(g.printed)
}

func (g *grepper) searchRest(ctx context.Context, artifact *pb.Artifact) error {
	g.request.CommandOutput = api.Source(g.row)
	for {
		page, err := g.client.SearchOutput(ctx, g.request)
		if err != nil {
			return err
		}
		for _, match := range page.GetMatches() {
			if !g.isNew(match, artifact) {
				continue
			}
			g.found = true
			if err := g.Say(match, "%d:%s", match.GetLineNumber(), view.Prose(match.GetText())); err != nil {
				return err
			}
		}
		g.request.PageToken = page.GetNextPageToken()
		if g.request.GetPageToken() == "" {
			g.request.PageToken = page.GetResumeToken()
			return nil
		}
	}
}

// isNew reports whether a match is still to be printed, and notes that it has been.
func (g *grepper) isNew(match *pb.Match, artifact *pb.Artifact) bool {
	if match.GetLineNumber() == g.lastLine {
		return false // It had no ending last time.
	}
	g.lastLine = match.GetLineNumber()
	hash := maphash.String(g.seed, match.GetText())
	if g.repeats[hash] > 0 {
		g.repeats[hash]--
		return false
	}
	if !artifact.GetComplete() {
		g.printed[hash]++
	}
	return true
}
