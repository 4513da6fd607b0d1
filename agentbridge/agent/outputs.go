package agent

import (
	"context"
	"io"
	"strings"

	"github.com/homebase/homebase/agentbridge/output"
	pb "github.com/homebase/homebase/api/homebase/v1"
)

const titleBytes = 200

// An Output records what one row's command prints.
type Output struct {
	*output.Recorder
	run *Run
}

// Output starts recording for a row that has been put. Finish must follow.
func (r *Run) Output(key, title string) *Output {
	rowID := r.rowID(key)
	clipText(&title, titleBytes)
	recorder := output.Start(r.host.Artifacts(), &pb.OutputKey{SessionId: r.sessionID, RunId: r.id, CommandId: rowID, Title: title}, func(stored *pb.StoredOutput) {
		r.Emit(&pb.Event{Kind: &pb.Event_OutputStored{OutputStored: &pb.OutputStored{RowId: rowID, Output: stored}}})
	})
	return &Output{recorder, r}
}

// Finish completes the output in the background, and has its run wait for that.
func (o *Output) Finish(ending func(output.Progress) output.Ending) {
	o.Recorder.Finish(ending)
	o.run.finishing.Store(o, nil)
	go func() {
		<-o.Done()
		o.run.finishing.Delete(o)
	}()
}

// AwaitOutputs returns once the outputs of the commands that have ended are
// complete, so that whoever sees the run's end can read them whole.
func (r *Run) AwaitOutputs(ctx context.Context) {
	for o := range r.finishing.Range {
		select {
		case <-o.(*Output).Done():
		case <-ctx.Done():
		}
	}
}

// storeDetail keeps the whole of what a row shows only the start of.
func (r *Run) storeDetail(key, title, detail string) {
	o := r.Output(key, title)
	o.Follow(io.NopCloser(strings.NewReader(detail)))
	o.Finish(func(progress output.Progress) output.Ending {
		return output.Ending{Incomplete: progress.Stored < int64(len(detail)), TrueLength: int64(len(detail))}
	})
}
