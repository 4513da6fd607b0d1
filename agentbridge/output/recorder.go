// Package output copies what commands print to the artifacts service. It pulls
// from files, so a slow service costs no memory and holds up no agent.
package output

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/homebase/homebase/api"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/fault"
)

const (
	// interval is how often a source is looked at, and the least time between two
	// reports.
	interval = 100 * time.Millisecond
	// batchBytes is the most that one append carries.
	batchBytes = 2 << 20
)

var batches = sync.Pool{New: func() any { return new([batchBytes]byte) }}

// A Source is read like a growing file: io.EOF means that there is nothing more
// for now. The recorder closes it.
type Source = io.ReadCloser

// Progress is what became of a source.
type Progress struct {
	Stored int64
	// Limited means that storing stopped at a limit, and Failed at an error.
	Limited, Failed bool
}

// An Ending says how to complete an output.
type Ending struct {
	// Aggregate is the agent's own account of the output.
	Aggregate []byte
	// Replace makes the aggregate the output. Otherwise it is kept as the ends of
	// an incomplete one.
	Replace    bool
	Incomplete bool
	// TrueLength is zero if it is not known.
	TrueLength int64
}

// A Recorder stores one row's output. None of its methods blocks.
type Recorder struct {
	store  pb.ArtifactServiceClient
	key    *pb.OutputKey
	report func(*pb.StoredOutput)

	finishing chan struct{}
	ending    func(Progress) Ending // set before finishing is closed
	done      chan struct{}

	mu   sync.Mutex // guards next
	next Source     // from Follow, until the goroutine takes it

	// These belong to the goroutine.
	source           Source
	generation       int64
	progress         Progress
	latest, reported *pb.StoredOutput
	reportedAt       time.Time
}

// Start starts a recorder, which runs until Finish has been called. It calls
// report with bytes that are on disk.
func Start(store pb.ArtifactServiceClient, key *pb.OutputKey, report func(*pb.StoredOutput)) *Recorder {
	r := &Recorder{store: store, key: key, report: report, generation: 1, finishing: make(chan struct{}), done: make(chan struct{})}
	go r.run(context.Background())
	return r
}

// Follow gives the recorder its source. Another one starts the output over.
func (r *Recorder) Follow(source Source) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.next != nil {
		_ = r.next.Close()
	}
	r.next = source
}

// Finish has the rest of the source stored, and then completes the output as
// ending says, which is called before the source is closed. Call it once.
func (r *Recorder) Finish(ending func(Progress) Ending) {
	r.ending = ending
	close(r.finishing)
}

// Done is closed once the output's last state has been reported.
func (r *Recorder) Done() <-chan struct{} { return r.done }

func (r *Recorder) run(ctx context.Context) {
	defer close(r.done)
	ticks := time.NewTicker(interval)
	defer ticks.Stop()
	for finishing := false; !finishing; {
		select {
		case <-ticks.C:
		case <-r.finishing:
			finishing = true
		}
		r.switchSource(ctx)
		for r.copyBatch(ctx) {
			r.reportIfDue()
		}
		if !finishing {
			r.reportIfDue()
		}
	}

	r.complete(ctx, r.ending(r.progress))
	r.closeSource()
	time.Sleep(time.Until(r.reportedAt.Add(interval)))
	r.reportIfDue()
}

func (r *Recorder) switchSource(ctx context.Context) {
	r.mu.Lock()
	next := r.next
	r.next = nil
	r.mu.Unlock()
	if next == nil {
		return
	}
	r.closeSource()
	r.source = next
	if r.latest.GetArtifact() != nil {
		r.generation++
		r.progress = Progress{}
		r.append(ctx, nil)
	}
}

func (r *Recorder) closeSource() {
	if r.source != nil {
		_ = r.source.Close() // It was only read.
		r.source = nil
	}
}

// copyBatch reports whether more may be waiting.
func (r *Recorder) copyBatch(ctx context.Context) (more bool) {
	if r.source == nil || r.progress.Limited || r.progress.Failed {
		return false
	}
	batch := batches.Get().(*[batchBytes]byte)
	defer batches.Put(batch)
	n, err := io.ReadFull(r.source, batch[:])
	if n > 0 {
		r.append(ctx, batch[:n])
	}
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		r.fail(ctx, err)
	}
	return err == nil
}

func (r *Recorder) append(ctx context.Context, data []byte) {
	appended, err := throughRestarts(func() (*pb.AppendOutputResponse, error) {
		return r.store.AppendOutput(ctx, &pb.AppendOutputRequest{Key: r.key, Generation: r.generation, Offset: r.progress.Stored, Data: data})
	})
	if err != nil {
		r.fail(ctx, err)
		return
	}
	r.latest = appended.GetOutput()
	r.progress = Progress{Stored: r.latest.GetArtifact().GetByteLength(), Limited: r.latest.GetNotice() != ""}
}

func (r *Recorder) complete(ctx context.Context, ending Ending) {
	request := &pb.CompleteOutputRequest{Key: r.key, Aggregate: ending.Aggregate, Replace: ending.Replace, SourceIncomplete: ending.Incomplete}
	if ending.TrueLength > 0 {
		request.SourceByteLength = &ending.TrueLength
	}
	completed, err := throughRestarts(func() (*pb.CompleteOutputResponse, error) { return r.store.CompleteOutput(ctx, request) })
	if err != nil {
		r.fail(ctx, err)
		if artifact := r.latest.GetArtifact(); artifact != nil {
			artifact.Complete = true // Readers must not wait for more.
		}
		return
	}
	r.latest = completed.GetOutput()
	if r.progress.Failed && !ending.Replace {
		r.latest.Notice = api.OutputUnavailable
	}
}

func (r *Recorder) fail(ctx context.Context, err error) {
	slog.WarnContext(ctx, "could not store output", "run", r.key.GetRunId(), "error", err)
	r.progress.Failed = true
	r.latest = &pb.StoredOutput{Artifact: proto.CloneOf(r.latest.GetArtifact()), Notice: api.OutputUnavailable}
	if artifact := r.latest.GetArtifact(); artifact != nil {
		artifact.SourceIncomplete = true
	}
}

func (r *Recorder) reportIfDue() {
	if time.Since(r.reportedAt) >= interval && !proto.Equal(r.latest, r.reported) {
		r.report(r.latest)
		r.reported, r.reportedAt = r.latest, time.Now()
	}
}

// throughRestarts waits for as long as it takes: a service that is away has not
// failed to store anything.
func throughRestarts[R any](call func() (R, error)) (R, error) {
	for {
		if response, err := call(); !fault.Is(err, fault.Unavailable) {
			return response, err
		}
	}
}
