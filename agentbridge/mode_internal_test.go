package agentbridge

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/homebase/homebase/agentbridge/agent"
	"github.com/homebase/homebase/agentbridge/journal"
	pb "github.com/homebase/homebase/api/homebase/v1"
	"github.com/homebase/homebase/internal/wait"
	"github.com/homebase/homebase/test/expect"
)

// A slowEnder cannot switch modes, and ends a session's work only when let.
type slowEnder struct {
	agent.Adapter
	let  chan struct{}
	runs atomic.Int32
}

func (a *slowEnder) EndSession(context.Context, string) { <-a.let }

func (a *slowEnder) Run(_ context.Context, _ *pb.RunSpec, run *agent.Run) error {
	a.runs.Add(1)
	run.Delivered()
	return nil
}

// lowerSlowly returns in the middle of a change of mode, with what lets that finish.
func lowerSlowly(t *testing.T) (r *runner, adapter *slowEnder, finish func()) {
	t.Helper()
	r, adapter = newRunner(journal.New(journalBytes), nil, nil), &slowEnder{let: make(chan struct{})}
	changed := make(chan error)
	go func() {
		changed <- r.setMode(t.Context(), adapter, &pb.SetModeRequest{SessionId: "s", PermissionMode: pb.PermissionMode_PERMISSION_MODE_ASK})
	}()
	synctest.Wait()
	return r, adapter, func() {
		close(adapter.let)
		expect.NoError(t, <-changed)
		synctest.Wait()
	}
}

func TestARunWaitsUntilTheOldModesWorkHasEnded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, adapter, finish := lowerSlowly(t)
		r.start(t.Context(), adapter, &pb.RunSpec{SessionId: "s", RunId: "next", PermissionMode: pb.PermissionMode_PERMISSION_MODE_ASK})
		synctest.Wait()
		expect.Equal(t, "runs meanwhile", adapter.runs.Load(), 0)
		finish()
		expect.Equal(t, "runs afterwards", adapter.runs.Load(), 1)
	})
}

func TestALoweredModeStopsATurnThatTheAgentBeginsMeanwhile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, _, finish := lowerSlowly(t)
		defer r.close(func() {})
		var stopped atomic.Bool
		r.Supervise(agent.NewRun(r, "s", "own"), func(ctx context.Context) error {
			defer stopped.Store(true)
			return wait.Sleep(ctx, outputTimeout)
		})
		finish()
		expect.Equal(t, "stopped", stopped.Load(), true)
	})
}
