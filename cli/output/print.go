package output

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/api/reason"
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
	*reader
	screen             io.Writer
	file               *outputFile // nil unless the screen is a file of the output's own bytes
	generation, offset int64       // how far the copying has come
	printed            []byte      // the start of this generation
	missing            error       // says which bytes a pipe could not be given
}

func (o *reader) print(ctx context.Context, follow bool) error {
	screen := o.Out.Raw()
	p := &printer{reader: o, screen: screen}
	if !o.JSON {
		p.file = asOutputFile(os.Stdout)
	}
	err := o.eachState(ctx, follow, func(artifact *pb.Artifact) error {
		if artifact.GetGeneration() != p.generation {
			if err := p.changeGeneration(ctx, artifact); err != nil {
				return err
			}
		}
		return p.copyRest(ctx)
	})
	if err := errors.Join(err, screen.Close()); err != nil {
		return err
	}
	o.warnOfGaps()
	return p.missing
}

// ranges passes on an output from an offset to its present end, or to a limit.
func (o *reader) ranges(ctx context.Context, offset, limit int64, use func(*pb.ReadOutputResponse) error) error {
	for {
		read, err := o.client.ReadOutput(ctx, &pb.ReadOutputRequest{
			AppSessionId: o.sessionID, CommandOutput: api.Source(o.row), Offset: offset, Length: rangeBytes, Part: o.part,
		})
		if err != nil {
			return err
		}
		offset += int64(len(read.GetData()))
		if err := use(read); err != nil || offset >= min(limit, read.GetAvailableBytes()) {
			return err
		}
	}
}

func (p *printer) copyRest(ctx context.Context) error {
	return p.ranges(ctx, p.offset, math.MaxInt64, func(read *pb.ReadOutputResponse) error {
		p.offset += int64(len(read.GetData()))
		if p.offset <= rememberedBytes {
			p.printed = append(p.printed, read.GetData()...)
		}
		if p.JSON {
			return p.Out.Encode(read)
		}
		_, err := p.screen.Write(read.GetData())
		return err
	})
}

// changeGeneration deals with an agent's final account, which replaces what it has
// streamed. No byte is printed twice, except for a person who is told so.
func (p *printer) changeGeneration(ctx context.Context, artifact *pb.Artifact) error {
	start, err := p.readStart(ctx)
	if err != nil {
		return err
	}
	p.generation = artifact.GetGeneration()
	missed := bytes.Index(start, p.printed)
	if missed == 0 {
		return nil
	}
	if p.Out.IsTerminal() && !p.JSON {
		return p.correctTerminal(start, missed)
	}
	if p.file != nil {
		emptied, err := p.file.takeBack(p.offset)
		if err != nil {
			return err
		}
		if emptied {
			p.offset, p.printed = 0, nil
			return nil
		}
	}
	if missed < 0 {
		return p.replacedError("The agent's final account differs from what it streamed, which is printed already.")
	}
	p.missing = p.replacedError(fmt.Sprintf("The first %d bytes are missing: the agent reported them only after what follows them was printed.", missed))
	p.skip(start, missed)
	return nil
}

// readStart returns as much of the output as may hold what has been printed.
func (p *printer) readStart(ctx context.Context) (start []byte, err error) {
	if p.offset == 0 || p.offset > rememberedBytes {
		return nil, nil
	}
	err = p.ranges(ctx, 0, rememberedBytes, func(read *pb.ReadOutputResponse) error {
		start = append(start, read.GetData()...)
		return nil
	})
	return start, err
}

// correctTerminal shows the bytes that were missed, or starts over if that is not all that differs.
func (p *printer) correctTerminal(start []byte, missed int) error {
	if missed < 0 {
		p.Progress().Line(view.Yellow, "The agent's final account differs from what it streamed. Here it is from the start.")
		p.offset, p.printed = 0, nil
		return nil
	}
	p.Out.Line(view.Yellow, "(The command began with this, which the agent reported only now:)")
	if _, err := p.screen.Write(start[:missed]); err != nil {
		return err
	}
	p.Out.Line(view.Yellow, "(That was all that was missed.)")
	p.skip(start, missed)
	return nil
}

// skip moves to where the printed bytes end in a generation that has others before them.
func (p *printer) skip(start []byte, missed int) {
	p.offset += int64(missed)
	p.printed = start[:p.offset]
}

func (p *printer) replacedError(cause string) error {
	return fault.Conflict.Because(reason.OutputReplaced, "%s %s prints the exact output.", cause, p.Hint("output %s", p.arguments()))
}
