package cli

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/cli/view"
	"github.com/homebase/homebase/internal/fault"
)

const (
	rangeBytes = 256 << 10
	// rememberedBytes covers any output that an agent's aggregate can replace.
	rememberedBytes = 4 << 20
)

// A printer copies an output to the screen, through its generations.
type printer struct {
	*outputReader
	screen             io.Writer
	generation, offset int64
	printed            []byte // the start of this generation
}

func (o *outputReader) print(ctx context.Context, follow bool) error {
	screen := o.out.Raw()
	p := &printer{outputReader: o, screen: screen}
	err := o.eachState(ctx, follow, func(artifact *pb.Artifact) error {
		if artifact.GetGeneration() != p.generation {
			if err := p.changeGeneration(ctx, artifact); err != nil {
				return err
			}
		}
		return p.copyRest(ctx)
	})
	if err = errors.Join(err, screen.Close()); err == nil {
		o.caveat()
	}
	return err
}

// ranges passes on an output from an offset to its present end, or to a limit.
func (o *outputReader) ranges(ctx context.Context, offset, limit int64, use func(*pb.ReadOutputResponse) error) error {
	for {
		read, err := o.client.ReadOutput(ctx, &pb.ReadOutputRequest{
			AppSessionId: o.sessionID, CommandOutput: api.Source(o.row), Offset: offset, Length: rangeBytes, Part: o.part,
		})
		if err == nil {
			err = use(read)
		}
		if offset += int64(len(read.GetData())); err != nil || offset >= min(limit, read.GetAvailableBytes()) {
			return err
		}
	}
}

func (p *printer) copyRest(ctx context.Context) error {
	return p.ranges(ctx, p.offset, math.MaxInt64, func(read *pb.ReadOutputResponse) error {
		if p.offset += int64(len(read.GetData())); p.offset <= rememberedBytes {
			p.printed = append(p.printed, read.GetData()...)
		}
		if p.json {
			return p.printJSON(read)
		}
		_, err := p.screen.Write(read.GetData())
		return err
	})
}

// changeGeneration reads on from where the new generation has what was printed.
// If that is not its start, a pipe gets all of it again, and so ends with the
// exact output. A person gets only the part that was missed.
func (p *printer) changeGeneration(ctx context.Context, artifact *pb.Artifact) error {
	var start []byte
	if p.offset > 0 && p.offset <= rememberedBytes {
		err := p.ranges(ctx, 0, rememberedBytes, func(read *pb.ReadOutputResponse) error {
			start = append(start, read.GetData()...)
			return nil
		})
		if err != nil {
			return err
		}
	}
	p.generation = artifact.GetGeneration()
	switch at := bytes.Index(start, p.printed); {
	case at == 0:
	case at > 0 && p.out.IsTerminal() && !p.json:
		p.out.Line(view.Yellow, "(The command began with this, which the agent reported only now:)")
		if _, err := p.screen.Write(start[:at]); err != nil {
			return err
		}
		p.out.Line(view.Yellow, "(That was all that was missed.)")
		p.offset += int64(at)
		p.printed = start[:p.offset]
	default:
		p.progress().Line(view.Yellow, "The agent's final account differs from what it streamed. Here it is from the start.")
		p.offset, p.printed = 0, nil
	}
	return nil
}

func (o *outputReader) grep(ctx context.Context, flags *outputFlags) error {
	request := &pb.SearchOutputRequest{
		AppSessionId: o.sessionID, Query: flags.grep, Regex: flags.regex, IgnoreCase: flags.ignoreCase, Part: o.part, PageSize: largePage,
	}
	var lastLine int64
	found := false
	err := o.eachState(ctx, flags.follow, func(artifact *pb.Artifact) error {
		if artifact.GetGeneration() != request.GetCommandOutput().GetArtifact().GetGeneration() {
			if found {
				o.progress().Line(view.Yellow, "The agent's final account differs from what it streamed. Searching it from the start.")
			}
			request.PageToken, lastLine = "", 0
		}
		for request.CommandOutput = api.Source(o.row); ; {
			page, err := o.client.SearchOutput(ctx, request)
			if err != nil {
				return err
			}
			for _, match := range page.GetMatches() {
				if match.GetLineNumber() == lastLine {
					continue // It had no ending last time.
				}
				found, lastLine = true, match.GetLineNumber()
				if err := o.show(match, func() { o.out.Line(view.Plain, "%d:%s", lastLine, view.Prose(match.GetText())) }); err != nil {
					return err
				}
			}
			if request.PageToken = page.GetNextPageToken(); request.GetPageToken() == "" {
				request.PageToken = page.GetResumeToken()
				return nil
			}
		}
	})
	if err != nil {
		return err
	}
	if o.caveat(); !found {
		return fault.RunFailed.Because("NO_MATCH", "No line matches.")
	}
	return nil
}
